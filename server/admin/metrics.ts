import fs from "node:fs";
import type { Registry } from "prom-client";
import { visibleTo } from "../access/visibility";
import type { State } from "../config/state";
import { OPERATOR } from "../core/actor";
import type { Events, RunEvent, Spending } from "../core/events";
import type { SessionStores } from "../store/stores";

type Sample = [labels: Record<string, string>, value: number];

/** A counter that needs no library until somebody reads it. */
class Tally {
  readonly samples = new Map<string, Sample>();

  add(labels: Record<string, string>, amount = 1): void {
    const id = Object.values(labels).join();
    this.samples.set(id, [labels, (this.samples.get(id)?.[1] ?? 0) + amount]);
  }
}

interface Dependencies {
  state: State;
  events: Events;
  stores: SessionStores;
}

/** Counts since start-up. No label holds anything that a user typed, not even a model's name. */
export class Metrics {
  private readonly turns = new Tally();
  private readonly turnSeconds = new Tally();
  private readonly tokens = new Tally();
  private readonly compactions = new Tally();
  private readonly running = new Map<string, number>();
  private registry?: Promise<Registry>;

  constructor(private readonly deps: Dependencies) {
    for (const status of ["ok", "error", "aborted"]) this.turns.add({ status }, 0);
    deps.events.runs.on((event) => this.countTurn(event));
    deps.events.spending.on((spending) => this.countTokens(spending));
    deps.events.chat.on((event) => {
      if (event.type !== "entry.appended" || event.entry.type !== "compaction") return;
      this.compactions.add({ reason: event.entry.reason });
    });
  }

  async read(): Promise<{ contentType: string; text: string }> {
    const registry = await (this.registry ??= this.register());
    return { contentType: registry.contentType, text: await registry.metrics() };
  }

  private countTokens({ provider, usage }: Spending): void {
    for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) {
      this.tokens.add({ provider, kind }, usage[kind]);
    }
  }

  private countTurn(event: RunEvent): void {
    if (event.type === "run.started") this.running.set(event.run.id, performance.now());
    if (event.type !== "run.ended") return;
    const started = this.running.get(event.run.id);
    if (started === undefined) return;
    this.running.delete(event.run.id);
    this.turns.add({ status: event.result.status });
    this.turnSeconds.add({}, (performance.now() - started) / 1000);
  }

  private async register(): Promise<Registry> {
    const { Counter, Gauge, Registry, collectDefaultMetrics } = await import("prom-client");
    const { stores, state } = this.deps;
    const register = new Registry();
    const registers = [register];
    const counter = (name: string, help: string, labelNames: string[], tally: Tally): unknown =>
      new Counter({
        name: `tacet_${name}_total`,
        help,
        labelNames,
        registers,
        collect() {
          this.reset();
          for (const [labels, value] of tally.samples.values()) this.inc(labels, value);
        },
      });
    const gauge = (name: string, help: string, measure: () => number | Promise<number>): unknown =>
      new Gauge({
        name: `tacet_${name}`,
        help,
        registers,
        async collect() {
          this.set(await measure());
        },
      });

    counter("turns", "Finished turns.", ["status"], this.turns);
    counter("turn_seconds", "Time spent in finished turns.", [], this.turnSeconds);
    counter("tokens", "Tokens of all model calls.", ["provider", "kind"], this.tokens);
    counter("compactions", "Committed compactions.", ["reason"], this.compactions);
    gauge("turns_running", "Turns under way.", () => this.running.size);
    gauge("sessions", "Stored sessions.", () => stores.durable.sessions.count(visibleTo(OPERATOR)));
    gauge("incognito_sessions", "Sessions in memory.", () =>
      stores.memory.sessions.count(visibleTo(OPERATOR)),
    );
    gauge("store_bytes", "Size of the store's file.", () => fs.statSync(state.database).size);
    collectDefaultMetrics({ register });
    return register;
  }
}
