import type { GetConfig } from "../config/schema";
import type { Events } from "../core/events";
import type { Log } from "../core/log";
import type { TraceExporter } from "./trace-exporter";

interface Dependencies {
  config: GetConfig;
  log: Log;
  events: Events;
}

/** Sends each turn to an OpenTelemetry collector, if one is configured. Only then is the SDK loaded. */
export class Tracing {
  private exporter?: Promise<TraceExporter>;

  constructor(private readonly deps: Dependencies) {
    const { config, log, events } = deps;
    events.config.on(({ changed }) => void (changed("tracing") && this.close()));
    events.turns.on((turn) => {
      const { tracing } = config();
      if (!tracing) return;
      this.exporter ??= import("./trace-exporter").then(
        ({ TraceExporter }) => new TraceExporter(tracing, log),
      );
      this.exporter
        .then((exporter) => exporter.add(turn))
        .catch((err: unknown) => log.warn({ err }, "trace not made"));
    });
  }

  /** Sends what still waits. It never rejects. */
  async close(): Promise<void> {
    const { exporter } = this;
    this.exporter = undefined;
    await exporter
      ?.then((each) => each.close())
      .catch((err: unknown) => this.deps.log.warn({ err }, "tracing stopped with spans unsent"));
  }
}
