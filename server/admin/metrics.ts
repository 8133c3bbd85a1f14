import fs from "node:fs";
import type { Registry } from "prom-client";
import { OPERATOR } from "../core/actor";
import type { ChatEvent } from "../core/events";
import type { Spending } from "../models/spending";
import type { Base } from "../store/base";

type Sample = [labels: Record<string, string>, value: number];

/** A counter that needs no library until somebody reads it. */
class Tally {
  readonly samples = new Map<string, Sample>();

  add(labels: Record<string, string>, amount = 1): void {
    const id = Object.values(labels).join();
    this.samples.set(id, [labels, (this.samples.get(id)?.[1] ?? 0) + amount]);
  }
}

/** Counts since start-up. No label holds anything that a user typed, not even a model's name. */
export class Metrics {
  private readonly turns = new Tally();
  private readonly turnSeconds = new Tally();
  private readonly tokens = new Tally();
  private readonly compactions = new Tally();
  private readonly running = new Map<string, number>();
  private registry?: Promise<Registry>;

  constructor(private readonly base: Base) {
    for (const status of ["ok", "error", "aborted"]) this.turns.add({ status }, 0);
    base.events.chat.on((event) => this.observe(event));
  }

  countTokens({ model: { provider }, usage }: Spending): void {
    for (const kind of ["input", "output", "cacheRead", "cacheWrite"] as const) {
      this.tokens.add({ provider, kind }, usage[kind]);
    }
  }

  async read(): Promise<{ contentType: string; text: string }> {
    const registry = await (this.registry ??= this.register());
    return { contentType: registry.contentType, text: await registry.metrics() };
  }

  private observe(event: ChatEvent): void {
    if (event.type === "run.started") this.running.set(event.runId, performance.now());
    if (event.type === "entry.appended" && event.entry.type === "compaction") {
      this.compactions.add({ reason: event.entry.reason });
    }
    if (event.type !== "run.ended") return;
    const started = this.running.get(event.runId);
    if (started === undefined) return;
    this.running.delete(event.runId);
    this.turns.add({ status: event.result.status });
    this.turnSeconds.add({}, (performance.now() - started) / 1000);
  }

  private async register(): Promise<Registry> {
    const { Counter, Gauge, Registry, collectDefaultMetrics } = await import("prom-client");
    const { stores, state } = this.base;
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
    gauge("sessions", "Stored sessions.", () => stores.durable.sessions.count(OPERATOR));
    gauge("incognito_sessions", "Sessions in memory.", () =>
      stores.memory.sessions.count(OPERATOR),
    );
    gauge("store_bytes", "Size of the store's file.", () => fs.statSync(state.database).size);
    collectDefaultMetrics({ register });
    return register;
  }
}
