import { sumBy } from "es-toolkit";
import type { GetConfig } from "../../config/schema";
import { providerOf } from "../../models/catalog";
import type { SessionStores, Tables } from "../../store/stores";
import { type Move, modelSettings } from "./settings";

export interface Dependents {
  /** How many sessions have chosen one of the provider's models. */
  threads: number;
  jobs: { id: string; name: string }[];
  /** Keys of the configuration. */
  settings: string[];
}

export interface Dependencies {
  config: GetConfig;
  stores: SessionStores;
  tables: Tables<"cronJobs" | "people" | "agents">;
}

export async function dependentsOf(deps: Dependencies, provider: string): Promise<Dependents> {
  const { config, stores, tables } = deps;
  const isIts = (ref: string | null): boolean => ref !== null && providerOf(ref) === provider;
  const chosen = [
    ...(await stores.durable.sessions.countByModel()),
    ...(await stores.memory.sessions.countByModel()),
  ];
  const jobs = await tables.cronJobs.list();
  return {
    threads: sumBy(chosen, ({ model, count }) => (isIts(model) ? count : 0)),
    jobs: jobs.filter(({ model }) => isIts(model)).map(({ id, name }) => ({ id, name })),
    settings: modelSettings(config())
      .filter(({ refs }) => refs.some(isIts))
      .map(({ path }) => path.join(".")),
  };
}

export async function moveChoices(deps: Dependencies, move: Move): Promise<void> {
  const { stores, tables } = deps;
  for (const { sessions } of [stores.durable, stores.memory]) {
    for (const { model } of await sessions.countByModel()) {
      if (move(model) !== model) await sessions.replaceModel(model, move(model));
    }
  }
  for (const { id, lastModel } of await tables.people.list()) {
    if (lastModel && move(lastModel) !== lastModel)
      await tables.people.set(id, { lastModel: move(lastModel) });
  }
  for (const { id, model } of tables.agents.all) {
    if (model && move(model) !== model) await tables.agents.setModel(id, move(model));
  }
  for (const { id, model } of await tables.cronJobs.list()) {
    if (model && move(model) !== model) await tables.cronJobs.update(id, { model: move(model) });
  }
}
