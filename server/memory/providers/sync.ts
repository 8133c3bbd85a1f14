import { withTimeout } from "es-toolkit";
import type { State } from "../../config/state";
import type { Events } from "../../core/events";
import { Lines } from "../../core/lines";
import type { Log } from "../../core/log";
import type { MemoryProvider } from "../../plugins/api";
import type { Plugins } from "../../plugins/plugins";
import type { Copy } from "../../store/memory-documents";
import type { Workspace } from "../workspace";
import { grantedWorkspace, roomThatGoesWith } from "../workspaces";
import { scopeOf, scopesOfPerson } from "./scopes";
import { Update, type UpdateDependencies } from "./update";

interface Dependencies extends UpdateDependencies {
  state: State;
  log: Log;
  events: Events;
  plugins: Plugins;
}

/** Keeps what memory providers hold in step with the gateway, one update at a time for each scope. */
export class MemorySync {
  private readonly lines = new Lines();
  /** The scopes whose update has already kept someone waiting for too long. */
  private readonly behind = new Set<string>();
  private readonly stopping = new AbortController();
  private isForgetting = false;

  constructor(private readonly deps: Dependencies) {
    const { state, log, events, tables } = deps;
    events.turns.on(({ session }) => {
      if (session.incognito || !deps.config().memory.provider) return;
      const confined = session.visibility !== "private";
      this.refresh(grantedWorkspace(state, { host: session, confined }));
    });
    events.sessions.on(({ type, session }) => {
      const room = type === "session.removed" && roomThatGoesWith(state, session);
      if (!room) return;
      tables.memoryDocuments
        .retire(scopeOf(state, room))
        .catch((err: unknown) => log.error({ err }, "memory not marked to be forgotten"));
    });
  }

  /** Passes a change on in the background. */
  refresh(workspace: Workspace): void {
    const { config, plugins } = this.deps;
    const provider = plugins.find("memory provider", config().memory.provider);
    if (provider) void this.update(provider, workspace);
  }

  /** Whether the provider holds all of the workspace's scope, after a short wait at most. */
  async catchUp(provider: MemoryProvider, workspace: Workspace): Promise<boolean> {
    const scope = scopeOf(this.deps.state, workspace);
    if (this.behind.has(scope)) return false;
    const update = this.update(provider, workspace);
    const isDone = await this.inTime(update);
    if (isDone !== null) return isDone;
    this.behind.add(scope);
    void update.then(() => this.behind.delete(scope));
    return false;
  }

  /** For sessions in which something was forgotten. False if a provider has yet to confirm. */
  async forgetSessions(keys: string[]): Promise<boolean> {
    return this.confirm(await this.deps.tables.memoryDocuments.stale(keys));
  }

  /** False if a provider has yet to confirm. */
  async forgetPerson(personId: string): Promise<boolean> {
    return this.confirm(await this.deps.tables.memoryDocuments.retire(scopesOfPerson(personId)));
  }

  /** Has providers forget what was deleted, what they failed to before, or all if no longer chosen. */
  async forgetStale(): Promise<void> {
    const { config, tables } = this.deps;
    if (this.isForgetting) return;
    this.isForgetting = true;
    try {
      await tables.memoryDocuments.retireOthers(config().memory.provider ?? null);
      await this.forgetIn(await tables.memoryDocuments.stale());
    } finally {
      this.isForgetting = false;
    }
  }

  async idle(): Promise<void> {
    await this.lines.idle();
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await this.idle();
  }

  private async confirm(copies: Copy[]): Promise<boolean> {
    return (await this.inTime(this.forgetIn(copies))) ?? false;
  }

  private async forgetIn(copies: Copy[]): Promise<boolean> {
    let isDone = true;
    for (const { provider: id, scope } of copies) {
      const provider = this.deps.plugins.find("memory provider", id);
      const forgot = provider && (await this.inLine(provider, scope, (each) => each.forgetStale()));
      isDone &&= forgot ?? false;
    }
    return isDone;
  }

  private update(provider: MemoryProvider, workspace: Workspace): Promise<boolean> {
    const scope = scopeOf(this.deps.state, workspace);
    return this.inLine(provider, scope, (update) => update.run(workspace));
  }

  private inLine(
    provider: MemoryProvider,
    scope: string,
    work: (update: Update) => Promise<boolean>,
  ): Promise<boolean> {
    const { signal } = this.stopping;
    return this.lines
      .join(scope, () => !signal.aborted && work(new Update(this.deps, provider, scope, signal)))
      .catch((err: unknown) => {
        if (!signal.aborted) this.deps.log.error({ err }, "memory not passed to its provider");
        return false;
      });
  }

  private inTime(work: Promise<boolean>): Promise<boolean | null> {
    const ms = 1000 * this.deps.config().plugins.timeoutSeconds;
    return withTimeout(() => work, ms).catch(() => null);
  }
}
