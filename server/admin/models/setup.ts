import { isDeepStrictEqual } from "node:util";
import { union } from "es-toolkit";
import { principalOf } from "../../access/principals";
import type { Edit } from "../../config/edit";
import type { ConfigFile } from "../../config/file";
import type { Environment } from "../../config/load";
import { PREDEFINED_PROVIDERS } from "../../config/models";
import type { Config } from "../../config/schema";
import type { Actor } from "../../core/actor";
import { GatewayError, asRefusal } from "../../core/errors";
import type { Grantees } from "../../core/grantees";
import { phrase } from "../../core/phrase";
import { OFFLINE_MODEL, describeModel, endpointOf, providerOf } from "../../models/catalog";
import { discoverModels } from "../../models/discovery/discover";
import type { ListedModel } from "../../models/discovery/listing";
import type { Models } from "../../models/models";
import type { Completer } from "../../models/request";
import { transcriptionModel } from "../../models/transcriber";
import type { Audit } from "../../people/audit";
import { granteeIds, granteeNames } from "../../people/grantees";
import type { Tables } from "../../store/stores";
import { ConnectionTest, type TestResult } from "./connection-test";
import {
  type Dependencies as DependentsDependencies,
  type Dependents,
  dependentsOf,
  moveChoices,
} from "./dependents";
import { renamesOf } from "./listed-models";
import { type Overview, defaultChain, overviewOf } from "./overview";
import {
  type Connection,
  type ProviderForm,
  providerEdits,
  writtenProvider,
} from "./provider-edits";
import {
  DEFAULT_CHAIN,
  type Move,
  accessSettings,
  chainEdits,
  modelSettings,
  moveSettings,
  moved,
} from "./settings";

export type Discovery = { ok: true; models: ListedModel[] } | { ok: false; error: string };

interface Dependencies extends DependentsDependencies {
  configFile: ConfigFile;
  env: Environment;
  tables: DependentsDependencies["tables"] & Tables<"groups" | "people">;
  models: Models;
  completer: Completer;
  audit: Audit;
}

/** In the file, `${` would name a variable of the gateway's environment. */
function literal(name: string): string {
  if (!name.includes("${")) return name;
  throw new GatewayError("bad_request", phrase('There is no model "{name}".', { name }));
}

/** Lets an admin connect models without touching the file. Keys go in and never come out. */
export class ModelSetup {
  constructor(private readonly deps: Dependencies) {}

  overview(): Overview {
    return overviewOf(this.deps);
  }

  /** What names a renamed model follows it. A model that is no longer listed leaves the defaults. */
  async saveProvider(actor: Actor, form: ProviderForm): Promise<void> {
    const config = this.deps.config();
    const refOf = (id: string): string => `${form.id}/${id}`;
    const before = writtenProvider(this.deps.configFile, form.id)?.models ?? [];
    const renames = [...renamesOf(form.models, before)];
    const rename: Move = (ref) => {
      const [, id] = renames.find(([old]) => refOf(old) === ref) ?? [];
      return id === undefined ? ref : refOf(id);
    };
    const listed = form.models.map(({ id }) => refOf(id));
    const dropped = before.map(({ id }) => refOf(id)).filter((ref) => !listed.includes(ref));

    const settings = [...modelSettings(config), ...accessSettings(config)];
    const edits = [...this.editsFor(form), ...moveSettings(settings, rename)];
    const chain = moved(defaultChain(config), rename);
    const kept = chain.filter((ref) => ref !== OFFLINE_MODEL && !dropped.includes(ref));
    // Unless it is written down, the default would move with the order of the providers.
    if (!config.agents.defaults.model || !isDeepStrictEqual(kept, chain)) {
      edits.push(...chainEdits(DEFAULT_CHAIN, kept.length > 0 ? kept : listed.slice(0, 1)));
    }
    await this.commit(actor, "model.provider.save", form.id, edits);
    await moveChoices(this.deps, rename);
  }

  dependents(id: string): Promise<Dependents> {
    return dependentsOf(this.deps, id);
  }

  /** Whatever chose one of its models goes back to its default. */
  async removeProvider(actor: Actor, id: string): Promise<void> {
    const config = this.deps.config();
    const drop: Move = (ref) => (providerOf(ref) === id ? null : ref);
    await this.commit(actor, "model.provider.remove", id, [
      { path: ["models", "providers", id] },
      ...disablingEdits(config, id),
      ...moveSettings(modelSettings(config), drop),
    ]);
    await moveChoices(this.deps, drop);
  }

  async setDefault(actor: Actor, name: string, fallbacks: string[]): Promise<void> {
    const choose = (ref: string): string => this.deps.models.choose(literal(ref));
    const primary = choose(name);
    const edits = chainEdits(DEFAULT_CHAIN, union([primary], fallbacks.map(choose)));
    await this.commit(actor, "model.default", primary, edits);
  }

  /** Null switches transcription off. */
  async setTranscription(actor: Actor, name: string | null): Promise<void> {
    const { config, env } = this.deps;
    const value = name === null ? undefined : transcriptionModel(config(), env, literal(name)).ref;
    const path = ["agents", "defaults", "transcription", "model"];
    await this.commit(actor, "model.transcription", value ?? "off", [{ path, value }]);
  }

  async setAccess(actor: Actor, name: string, openTo: Grantees | null): Promise<void> {
    const { tables, models } = this.deps;
    const ref = models.choose(name);
    const path = ["models", "access", ref];
    const names = openTo && (await granteeNames(tables, await granteeIds(tables, actor, openTo)));
    const edits = names
      ? Object.entries(names).map(([list, value]: [string, unknown]) => ({
          path: [...path, list],
          value,
        }))
      : [{ path }];
    await this.commit(actor, "model.access", ref, edits);
  }

  async forgetForms(actor: Actor, name: string): Promise<void> {
    const ref = this.deps.models.choose(name);
    await this.deps.models.forgetForms(ref);
    await this.deps.audit.record(actor, "model.forms.clear", ref);
  }

  /** Asks a provider for its models, as it would be reached if the form were saved. */
  async discover(form: Connection): Promise<Discovery> {
    const { configFile, env } = this.deps;
    const endpoint = endpointOf(configFile.preview(this.editsFor(form)), env, form.id);
    if (!endpoint) throw new GatewayError("bad_request", phrase("Enter the provider's address."));
    const models = await discoverModels(form.id, endpoint).catch(asRefusal);
    return models instanceof Error ? { ok: false, error: models.message } : { ok: true, models };
  }

  /** Tries a model as it is configured or, with a form, as it would be. */
  test(actor: Actor, ref: string, form?: ProviderForm): Promise<TestResult> {
    const { configFile, env } = this.deps;
    const config = form ? configFile.preview(this.editsFor(form)) : this.deps.config();
    const model = describeModel(config, env, ref);
    return new ConnectionTest(this.deps, model, [principalOf(actor)]).run();
  }

  private editsFor(form: Connection | ProviderForm): Edit[] {
    const known = this.overview().providers.find(({ id }) => id === form.id);
    return providerEdits(this.deps.configFile, form, known);
  }

  private async commit(
    actor: Actor,
    action: string,
    subject: string,
    edits: Edit[],
  ): Promise<void> {
    this.deps.configFile.edit(edits);
    await this.deps.audit.record(actor, action, subject);
  }
}

/**
 * Without its entry, a predefined provider is the public service. One that had another address is
 * switched off, since a turn under way, a waiting message or a webhook can still name it.
 */
function disablingEdits({ models }: Config, id: string): Edit[] {
  const [own, preset] = [models.providers[id]?.baseUrl, PREDEFINED_PROVIDERS[id]?.baseUrl];
  if (!own || !preset || own === preset) return [];
  const value = union(models.disabledPredefined, [id]);
  return [{ path: ["models", "disabledPredefined"], value }];
}
