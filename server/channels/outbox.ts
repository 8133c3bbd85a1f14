import { setTimeout as sleep } from "node:timers/promises";
import type { Clock } from "../core/clock";
import { type Delivery, type Outgoing, newDelivery } from "../core/delivery";
import { GatewayError } from "../core/errors";
import type { Events } from "../core/events";
import type { Log } from "../core/log";
import type { DeliveryTable } from "../store/deliveries";
import type { Tables } from "../store/stores";
import { NotSent } from "./adapter";
import type { Connections } from "./connections";
import { takePart } from "./split";

/** A delivery that needs an admin's decision, or is being tried again. Its text stays in the gateway. */
export type Undelivered = Omit<Delivery, "text">;

const MAX_ATTEMPTS = 10;
const FIRST_WAIT_MS = 500;
/** Trying before a platform allows it can lengthen a ban, so only an absurd wait is cut short. */
const MAX_WAIT_MS = 24 * 60 * 60_000;
const STOP_GRACE_MS = 3000;
const MAYBE = "It may have arrived, so it was not sent again.";

interface Dependencies {
  clock: Clock;
  log: Log;
  events: Events;
  tables: Tables<"deliveries">;
  connections: Connections;
}

/** Stores each reply before sending it, and sends those to one address in order. */
export class Outbox {
  private readonly lines = new Map<string, Promise<void>>();
  private readonly stopping = new AbortController();
  private started = false;

  constructor(private readonly deps: Dependencies) {
    // A run stores its reply here as part of its end.
    deps.events.runs.on((event) => {
      if (event.type === "run.ended" && event.delivery) this.enqueue(event.delivery);
    });
  }

  private get table(): DeliveryTable {
    return this.deps.tables.deliveries;
  }

  /** Takes up what the last process left. */
  async start(): Promise<void> {
    for (const { id } of await this.table.list(["sending"])) {
      const cause = `The gateway stopped while sending this. ${MAYBE}`;
      await this.table.update(id, ["sending"], { status: "unknown", cause });
    }
    this.started = true;
    for (const delivery of (await this.table.list(["pending"])).reverse()) this.enqueue(delivery);
  }

  /** Gives sends under way a moment to learn their outcome. The rest wait for the next start. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.race([this.idle(), sleep(STOP_GRACE_MS, undefined, { ref: false })]);
  }

  /** Resolves when nothing is being sent or waits to be. */
  async idle(): Promise<void> {
    while (this.lines.size > 0) await Promise.all(this.lines.values());
  }

  /** Resolves once the message is stored. */
  async post(outgoing: Outgoing): Promise<void> {
    const delivery = newDelivery(outgoing, this.deps.clock.now());
    if (await this.table.add(delivery)) this.enqueue(delivery);
  }

  async undelivered(limit: number): Promise<Undelivered[]> {
    return (await this.table.undelivered(limit)).map(({ text, ...rest }) => rest);
  }

  /** An admin's decision: send it again from the part that was in doubt, or let it go. */
  async settle(id: string, resend: boolean): Promise<void> {
    const changed = await (resend
      ? this.table.update(id, ["failed", "unknown"], { status: "pending" })
      : this.table.update(id, ["failed", "unknown"], { status: "sent", text: "" }));
    if (!changed) throw new GatewayError("not_found", "No failed or unknown delivery has this id.");
    const delivery = resend && (await this.table.find(id));
    if (delivery) this.enqueue(delivery);
  }

  private enqueue(delivery: Delivery): void {
    if (!this.started) return;
    const { channel, accountId, to } = delivery.route;
    const address = JSON.stringify([channel, accountId, to]);
    const line = (this.lines.get(address) ?? Promise.resolve())
      .then(() => this.deliver(delivery))
      .catch((err: unknown) => this.deps.log.error({ err, channel }, "the outbox failed"))
      .finally(() => this.lines.get(address) === line && this.lines.delete(address));
    this.lines.set(address, line);
  }

  private async deliver(delivery: Delivery): Promise<void> {
    const { signal } = this.stopping;
    for (let attempt = 1; !signal.aborted; attempt++) {
      try {
        return await this.sendParts(delivery);
      } catch (err) {
        // The channel was stopped while this waited for it to connect.
        if (signal.aborted && (await this.table.find(delivery.id))?.status === "pending") return;
        const retry = err instanceof NotSent && attempt < MAX_ATTEMPTS && err.retry;
        if (!retry) return this.giveUp(delivery, err);
        const waiting = { status: "pending", cause: err.message } as const;
        await this.table.update(delivery.id, ["pending", "sending"], waiting);
        const wait = Math.max(retry.afterMs ?? 0, FIRST_WAIT_MS * 2 ** (attempt - 1));
        await sleep(Math.min(wait, MAX_WAIT_MS), undefined, { signal }).catch(() => undefined);
      }
    }
  }

  /** `delivery.text` holds what is still to be sent, so that no part goes out twice. */
  private async sendParts(delivery: Delivery): Promise<void> {
    const { id, route } = delivery;
    const adapter = await this.deps.connections.ready(route.channel);
    while (!this.stopping.signal.aborted) {
      if (!(await this.table.update(id, ["pending"], { status: "sending" }))) return;
      const [text, rest] = takePart(delivery.text, adapter.maxLength);
      await adapter.send({
        id: delivery.partsSent ? `${id}.${delivery.partsSent}` : id,
        route,
        text,
      });
      const progress = { text: rest, partsSent: delivery.partsSent + 1 };
      Object.assign(delivery, progress);
      const outcome = rest
        ? ({ status: "pending" } as const)
        : ({ status: "sent", cause: null } as const);
      await this.table.update(id, ["sending"], { ...progress, ...outcome });
    }
  }

  private async giveUp({ id, route }: Delivery, err: unknown): Promise<void> {
    const outcome =
      err instanceof NotSent
        ? ({ status: "failed", cause: err.message } as const)
        : ({ status: "unknown", cause: `The platform did not answer. ${MAYBE}` } as const);
    this.deps.log.warn(
      { err, id, channel: route.channel, ...outcome },
      "a reply was not delivered",
    );
    await this.table.update(id, ["pending", "sending"], outcome);
  }
}
