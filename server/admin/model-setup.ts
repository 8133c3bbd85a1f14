import { principalOf } from "../access/principals";
import type { Edit } from "../config/edit";
import type { ConfigFile } from "../config/file";
import type { Environment } from "../config/load";
import { MODEL_APIS, type ModelApi, PREDEFINED_PROVIDERS } from "../config/models";
import type { GetConfig } from "../config/schema";
import type { Actor } from "../core/actor";
import { GatewayError, explain } from "../core/errors";
import { DEFAULT_AGENT } from "../core/keys";
import { userMessage } from "../core/messages";
import { OFFLINE_MODEL, chainOf, describeModel, providerOf } from "../models/catalog";
import type { Models } from "../models/models";
import type { Completer } from "../models/request";
import type { Audit } from "../people/audit";
import {
  type ProviderForm,
  type ProviderRow,
  providerEdits,
  writtenProvider,
} from "./provider-edits";

const TEST_SECONDS = 60;
const GREETING = {
  system: "This is a connection test.",
  tools: [],
  messages: [userMessage("Reply with OK.")],
  maxTokens: 64,
};
const DEFAULT_PATH = ["agents", "defaults", "model"];

export type TestResult = { ok: true; ms: number } | { ok: false; error: string };

interface Dependencies {
  config: GetConfig;

  configFile: ConfigFile;
  env: Environment;
  models: Models;
  completer: Completer;
  audit: Audit;
}

/** Lets an admin connect models without touching the file. Keys go in and never come out. */
export class ModelSetup {
  constructor(private readonly deps: Dependencies) {}

  overview(): {
    apis: readonly ModelApi[];
    providers: ProviderRow[];
    primary: string;
    fallbacks: string[];
  } {
    const ids = Object.keys({ ...PREDEFINED_PROVIDERS, ...this.deps.config().models.providers });
    const [primary, ...fallbacks] = this.chain();
    return { apis: MODEL_APIS, providers: ids.map((id) => this.describe(id)), primary, fallbacks };
  }

  async saveProvider(actor: Actor, draft: ProviderForm): Promise<void> {
    const edits = this.editsFor(draft);
    const { models, agents } = this.deps.config();
    const [primary, ...fallbacks] = this.chain();
    const isKept = (ref: string): boolean =>
      providerOf(ref) !== draft.id ||
      draft.models.some(({ id }) => ref === `${draft.id}/${id}`) ||
      !models.providers[draft.id]?.models.some(({ id }) => ref === `${draft.id}/${id}`);
    const chain = [primary, ...fallbacks].filter((ref) => ref !== OFFLINE_MODEL && isKept(ref));
    // Unless it is written down, the default would move with the order of the providers.
    if (!agents.defaults.model || chain.length <= fallbacks.length) {
      const [first = `${draft.id}/${draft.models[0]?.id}`, ...rest] = chain;
      edits.push(...chainEdits(first, rest));
    }
    await this.commit(actor, "model.provider.save", draft.id, edits);
  }

  async removeProvider(actor: Actor, id: string): Promise<void> {
    const { defaults } = this.deps.config().agents;
    const isGone = (ref: string): boolean => providerOf(ref) === id;
    const [primary, ...fallbacks] = this.chain().filter((ref) => !isGone(ref));
    await this.commit(actor, "model.provider.remove", id, [
      { path: ["models", "providers", id] },
      ...Object.keys(defaults.models)
        .filter(isGone)
        .map((ref) => ({ path: ["agents", "defaults", "models", ref] })),
      ...(this.chain().some(isGone) ? chainEdits(primary, fallbacks) : []),
    ]);
  }

  async setDefault(actor: Actor, name: string, fallbacks: string[]): Promise<void> {
    const choose = (ref: string): string => {
      if (ref.includes("${")) throw new GatewayError("bad_request", `There is no model "${ref}".`);
      return this.deps.models.choose(ref);
    };
    const primary = choose(name);
    await this.commit(actor, "model.default", primary, chainEdits(primary, fallbacks.map(choose)));
  }

  /** Sends one short message to a model as it is configured or, with a draft, as it would be. */
  async test(actor: Actor, ref: string, draft?: ProviderForm): Promise<TestResult> {
    const config = draft ? this.deps.configFile.preview(this.editsFor(draft)) : this.deps.config();
    const model = describeModel(config, this.deps.env, ref);
    const [signal, started] = [AbortSignal.timeout(TEST_SECONDS * 1000), performance.now()];
    try {
      await this.deps.completer.complete(model, GREETING, {
        session: null,
        principals: [principalOf(actor)],
        signal,
      });
      return { ok: true, ms: Math.round(performance.now() - started) };
    } catch (thrown) {
      const error = signal.aborted
        ? `${ref} did not answer within ${TEST_SECONDS} seconds.`
        : explain(thrown);
      return {
        ok: false,
        error: error.replace("An admin can check the key under Models.", "Check the key."),
      };
    }
  }

  private chain(): [string, ...string[]] {
    const config = this.deps.config();
    return chainOf(
      { ...config, agents: { ...config.agents, entries: {} } },
      { agentId: DEFAULT_AGENT, model: null },
    );
  }

  private describe(id: string): ProviderRow {
    const { endpoint } = describeModel(this.deps.config(), this.deps.env, `${id}/`);
    const written = writtenProvider(this.deps.configFile, id);
    return {
      id,
      api: endpoint?.api ?? "openai-completions",
      baseUrl: written?.baseUrl ?? endpoint?.baseUrl ?? "",
      hasKey: Boolean(endpoint?.apiKey),
      predefined: Object.hasOwn(PREDEFINED_PROVIDERS, id),
      configured: written !== undefined,
      models: (written?.models ?? []).map(({ id, contextWindow, cost }) => ({
        id,
        contextWindow,
        cost,
      })),
    };
  }

  private editsFor(draft: ProviderForm): Edit[] {
    const known = this.overview().providers.find(({ id }) => id === draft.id);
    return providerEdits(this.deps.configFile, draft, known);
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

const chainEdits = (primary: string | undefined, fallbacks: string[]): Edit[] =>
  primary === undefined
    ? [{ path: DEFAULT_PATH }]
    : [
        { path: [...DEFAULT_PATH, "primary"], value: primary },
        {
          path: [...DEFAULT_PATH, "fallbacks"],
          value: fallbacks.length > 0 ? fallbacks : undefined,
        },
      ];
