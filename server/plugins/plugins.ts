import path from "node:path";
import { pathToFileURL } from "node:url";
import type { GetConfig } from "../config/schema";
import type { State } from "../config/state";
import { GatewayError } from "../core/errors";
import type { Log } from "../core/log";
import type { Session } from "../core/session";
import type { CompactionProvider, Hooks, Plugin } from "./api";

interface Loaded {
  /** As the configuration spells it. */
  given: string;
  file: string;
  providers: CompactionProvider[];
  hooks: { name: keyof Hooks; hook: (event: never) => unknown }[];
}

const HOOKS: (keyof Hooks)[] = ["before_compaction", "after_compaction"];

/** Plugins are often plain JavaScript, in which a slip would otherwise do nothing, in silence. */
function requireSound({ providers, hooks }: Loaded): void {
  if (providers.some((each) => !each?.id || typeof each.summarize !== "function")) {
    throw new Error("a compaction provider needs an id and a summarize function");
  }
  for (const { name, hook } of hooks) {
    if (!HOOKS.includes(name))
      throw new Error(`there is no hook "${name}". Try ${HOOKS.join(", ")}`);
    if (typeof hook !== "function") throw new Error(`its ${name} hook is not a function`);
  }
}

interface Dependencies {
  config: GetConfig;
  state: State;
  log: Log;
}

export class Plugins {
  private readonly loaded: Loaded[] = [];

  constructor(private readonly deps: Dependencies) {}

  /** Paths start from the configuration file's folder. */
  async load(): Promise<void> {
    const { plugins, agents } = this.deps.config();
    for (const { path: given } of plugins.load) {
      const file = path.resolve(path.dirname(this.deps.state.config), given);
      const plugin: Loaded = { given, file, providers: [], hooks: [] };
      try {
        const { default: start } = (await import(pathToFileURL(file).href)) as { default: Plugin };
        if (typeof start !== "function") throw new Error("its default export is not a function");
        await start({
          registerCompactionProvider: (provider) => void plugin.providers.push(provider),
          on: (name, hook) => void plugin.hooks.push({ name, hook }),
        });
        requireSound(plugin);
      } catch (cause) {
        const reason = cause instanceof Error ? cause.message : String(cause);
        throw new GatewayError("bad_request", `The plugin ${file} did not load: ${reason}`);
      }
      this.loaded.push(plugin);
    }

    const { provider } = agents.defaults.compaction;
    if (
      provider &&
      !this.loaded.some(({ providers }) => providers.some((p) => p.id === provider))
    ) {
      this.deps.log.warn({ provider }, "no plugin registers this compaction provider");
    }
  }

  provider(session: Session, id: string | undefined): CompactionProvider | undefined {
    return this.clearedFor(session)
      .flatMap((plugin) => plugin.providers)
      .find((provider) => provider.id === id);
  }

  announce<Name extends keyof Hooks>(session: Session, name: Name, event: Hooks[Name]): void {
    for (const { file, hooks } of this.clearedFor(session)) {
      for (const { hook } of hooks.filter((each) => each.name === name)) {
        new Promise((resolve) => resolve(hook({ ...event } as never))).catch((err: unknown) =>
          this.deps.log.error({ err, plugin: file, hook: name }, "plugin hook failed"),
        );
      }
    }
  }

  /** Plugins load once, but a clearance that is taken back ends at once. */
  private clearedFor(session: Session): Loaded[] {
    if (!session.incognito) return this.loaded;
    const cleared = this.deps.config().plugins.load.filter((entry) => entry.allowIncognito);
    return this.loaded.filter(({ given }) => cleared.some((entry) => entry.path === given));
  }
}
