import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { pause } from "../core/abort";
import type { Clock } from "../core/clock";
import { type Delivery, type Outgoing, newDelivery } from "../core/delivery";
import { GatewayError } from "../core/errors";
import type { Events } from "../core/events";
import { Lines } from "../core/lines";
import type { Log } from "../core/log";
import { type Phrase, phrase, restored } from "../core/phrase";
import { type Route, chatOf } from "../core/session";
import type { DeliveryTable } from "../store/deliveries";
import type { Tables } from "../store/stores";
import { NotSent } from "./adapter";
import type { Connections } from "./connections";
import type { Posts } from "./posts";

/** A delivery that needs an admin's decision, or is being tried again. Its text stays in the gateway. */
export type Undelivered = Omit<
  Delivery,
  "text" | "fileIds" | "buttons" | "messageIds" | "cause" | "causePhrase"
> & { cause: Phrase | null };

const MAX_ATTEMPTS = 10;
const FIRST_WAIT_MS = 500;
/** Trying before a platform allows it can lengthen a ban, so only an absurd wait is cut short. */
const MAX_WAIT_MS = 24 * 60 * 60_000;
const STOP_GRACE_MS = 3000;
const MAYBE = phrase("It may have arrived, so it was not sent again.");

interface Dependencies {
  clock: Clock;
  log: Log;
  events: Events;
  tables: Tables<"deliveries">;
  connections: Connections;
  posts: Posts;
}

/** Stores each reply before sending it, and sends those to one address in order. */
export class Outbox {
  private readonly lines = new Lines();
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
      const cause = phrase("The gateway stopped while sending this. {maybe}", { maybe: MAYBE });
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
  idle(): Promise<void> {
    return this.lines.idle();
  }

  /** Resolves once the message is stored. */
  async post(outgoing: Outgoing): Promise<void> {
    const delivery = newDelivery(outgoing, this.deps.clock.now());
    if (await this.table.add(delivery)) this.enqueue(delivery);
  }

  /** Does some work. If the process dies in it, `text` is left open for the next one to send. */
  async guard(route: Route, text: string, work: () => Promise<void>): Promise<void> {
    const notice = newDelivery({ id: randomUUID(), key: null, route, text }, this.deps.clock.now());
    await this.table.add({ ...notice, status: "open" });
    await work().finally(() =>
      this.table.update(notice.id, ["open"], { status: "sent", text: "" }),
    );
  }

  /**
   * Brings the messages of a growing reply one edit nearer to `text`, and resolves with whether
   * they now show it. The reply itself, which has the same id, takes those messages over.
   */
  async draft({ text, ...draft }: Outgoing): Promise<boolean> {
    const { clock, connections, posts } = this.deps;
    let isShown = false;
    await this.inLine(draft.route, async () => {
      const open = { ...newDelivery({ ...draft, text: "" }, clock.now()), status: "open" } as const;
      const stored = (await this.table.add(open)) && (await this.table.find(draft.id));
      if (!stored) return;
      try {
        isShown = await posts.grow(await connections.ready(draft.route.channel), stored, text);
      } catch (err) {
        if (!(err instanceof NotSent && err.retry)) throw err;
        await this.wait(err.retry.afterMs ?? 0);
      }
    });
    return isShown;
  }

  /**
   * Gives an open message its last text, and takes its buttons away. Without text it is deleted. If
   * it was never seen to arrive, the text is sent in its place.
   */
  revise({ id, route }: Pick<Delivery, "id" | "route">, text: string): void {
    this.inBackground(route, async () => {
      const change = { status: "pending", text, buttons: null, partsSent: 0 } as const;
      if (await this.table.update(id, ["open", "failed", "unknown"], change))
        await this.deliver(id);
    });
  }

  async undelivered(limit: number): Promise<Undelivered[]> {
    const deliveries = await this.table.undelivered(limit);
    return deliveries.map(
      ({ text, fileIds, buttons, messageIds, cause, causePhrase, ...rest }) => ({
        ...rest,
        cause: cause === null ? null : restored(cause, causePhrase),
      }),
    );
  }

  /** An admin's decision: send it again from the part that was in doubt, or let it go. */
  async settle(id: string, resend: boolean): Promise<void> {
    const changed = await (resend
      ? this.table.update(id, ["failed", "unknown"], { status: "pending" })
      : this.table.update(id, ["failed", "unknown"], { status: "sent", text: "", fileIds: null }));
    if (!changed)
      throw new GatewayError("not_found", phrase("No failed or unknown delivery has this id."));
    const delivery = resend && (await this.table.find(id));
    if (delivery) this.enqueue(delivery);
  }

  private enqueue({ id, route }: Delivery): void {
    this.inBackground(route, () => this.deliver(id));
  }

  private inBackground(route: Route, work: () => Promise<void>): void {
    this.inLine(route, work).catch((err: unknown) =>
      this.deps.log.error({ err, channel: route.channel }, "the outbox failed"),
    );
  }

  /** After all that is under way to the same address. Before `start` it does nothing. */
  private inLine(route: Route, work: () => Promise<void>): Promise<void> {
    return this.started ? this.lines.join(chatOf(route), work) : Promise.resolve();
  }

  private async deliver(id: string): Promise<void> {
    const { connections, posts } = this.deps;
    const { signal } = this.stopping;
    for (let attempt = 1; !signal.aborted;) {
      const delivery = await this.table.find(id);
      if (delivery?.status !== "pending") return;
      try {
        const adapter = await connections.ready(delivery.route.channel);
        if (signal.aborted || !(await posts.sendNext(adapter, delivery))) return;
        attempt = 1;
      } catch (err) {
        // The channel was stopped while this waited for it to connect.
        if (signal.aborted && (await this.table.find(id))?.status === "pending") return;
        const retry = err instanceof NotSent && attempt < MAX_ATTEMPTS && err.retry;
        if (!retry) return this.giveUp(delivery, err);
        const waiting = { status: "pending", cause: err.phrase } as const;
        await this.table.update(id, ["pending", "sending"], waiting);
        await this.wait(Math.max(retry.afterMs ?? 0, FIRST_WAIT_MS * 2 ** (attempt++ - 1)));
      }
    }
  }

  private wait(ms: number): Promise<void> {
    return pause(Math.min(ms, MAX_WAIT_MS), this.stopping.signal);
  }

  private async giveUp({ id, route }: Delivery, err: unknown): Promise<void> {
    const outcome =
      err instanceof NotSent
        ? ({ status: "failed", cause: err.phrase } as const)
        : ({
            status: "unknown",
            cause: phrase("The platform did not answer. {maybe}", { maybe: MAYBE }),
          } as const);
    this.deps.log.warn(
      { err, id, channel: route.channel, ...outcome },
      "a reply was not delivered",
    );
    await this.table.update(id, ["pending", "sending"], outcome);
  }
}
