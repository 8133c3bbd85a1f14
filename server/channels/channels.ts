import { randomUUID } from "node:crypto";
import type { Access } from "../access/access";
import type { Unlocks } from "../access/unlocks";
import type { GetConfig } from "../config/schema";
import type { Clock } from "../core/clock";
import { GatewayError } from "../core/errors";
import type { Events } from "../core/events";
import { Lines } from "../core/lines";
import type { Log } from "../core/log";
import { type Phrase, joined, phrase } from "../core/phrase";
import type { RunResult } from "../core/run";
import type { Sealer } from "../core/sealed";
import { sha256 } from "../core/secrets";
import { type Route, chatOf } from "../core/session";
import type { Parser } from "../files/parser";
import type { Transcriber } from "../models/transcriber";
import type { Decisions } from "../runs/decisions";
import type { Lanes } from "../runs/lanes";
import { replyText } from "../runs/replies";
import type { Runs } from "../runs/runs";
import { replyRoute } from "../sessions/origin";
import type { SessionStores, Tables } from "../store/stores";
import type { FileLink, Inbound } from "./adapter";
import { Attachments, bringsFiles } from "./attachments";
import { Connections } from "./connections";
import { Drafts } from "./drafts";
import { GivenFiles } from "./given-files";
import type { InboundRouter } from "./inbound";
import { languageOn } from "./language";
import { Outbox } from "./outbox";
import { Posts } from "./posts";
import { Questions } from "./questions";

const LOST = phrase(
  "The gateway stopped while it fetched a file, so that message was not read. Send it again, with any that followed it.",
);

/** What a bridge is told about its message. It posts `reply` if `deliveredTo` names its channel. */
export interface BridgeAnswer {
  sessionKey: string | null;
  sessionId: string | null;
  status: RunResult["status"] | "pairing" | "ignored";
  reply: string | null;
  /** Missing without any. */
  files?: FileLink[];
  deliveredTo: Pick<Route, "channel" | "to"> | null;
}

interface Dependencies {
  config: GetConfig;
  clock: Clock;
  log: Log;
  events: Events;
  stores: SessionStores;
  tables: Tables<"deliveries" | "files" | "approvals" | "people" | "senders" | "groups" | "agents">;
  sealer: Sealer;
  access: Access;
  unlocks: Unlocks;
  parser: Parser;
  transcriber: Transcriber;
  lanes: Lanes;
  decisions: Decisions;
  runs: Runs;
  router: InboundRouter;
}

/** Messages from chat platforms, and everything that goes back to them. */
export class Channels {
  readonly connections: Connections;
  readonly outbox: Outbox;
  readonly given: GivenFiles;
  private readonly attachments: Attachments;
  private readonly drafts: Drafts;
  private readonly questions: Questions;
  /** A chat's messages are stored in the order of their arrival, however long a file takes. */
  private readonly arriving = new Lines();
  private readonly stopping = new AbortController();
  private unsubscribe?: () => void;

  constructor(private readonly deps: Dependencies) {
    const connections = new Connections({
      ...deps,
      receive: (message) => this.receive(message),
      press: async (sender, data) => {
        const refusal = await this.questions.press(sender, data);
        // Only whoever pressed is shown it.
        const chat = { channel: sender.channel, chatType: "direct", to: sender.peerId } as const;
        return refusal && refusal.in(await languageOn(deps, chat));
      },
    });
    this.connections = connections;
    this.given = new GivenFiles(deps);
    const posts = new Posts({ ...deps, given: this.given });
    this.outbox = new Outbox({ ...deps, connections, posts });
    this.attachments = new Attachments({ ...deps, connections });
    this.drafts = new Drafts({ ...deps, connections, outbox: this.outbox });
    this.questions = new Questions({ ...deps, outbox: this.outbox });
  }

  async start(): Promise<void> {
    this.connections.sync();
    this.unsubscribe = this.deps.events.config.on(() => this.connections.sync());
    await this.outbox.start();
    await this.drafts.start();
    await this.questions.start();
  }

  async stop(): Promise<void> {
    this.unsubscribe?.();
    this.stopping.abort();
    await this.outbox.stop();
    await this.connections.stop();
    await this.arriving.idle();
    await this.outbox.idle();
  }

  /** Runs a bridge's message to its end. If the caller hangs up, the reply goes by the outbox. */
  async ask(message: Inbound, hungUp: AbortSignal): Promise<BridgeAnswer> {
    const admission = await this.deps.router.admit(message);
    const nothing = { sessionKey: null, sessionId: null, reply: null, deliveredTo: null };
    if (admission.type === "unaddressed") return { ...nothing, status: "ignored" };
    if (admission.type === "stranger") {
      const deliveredTo = { channel: message.channel, to: message.peerId };
      const reply = admission.reply.in(await languageOn(this.deps, replyRoute(message)));
      return { ...nothing, status: "pairing", reply, deliveredTo };
    }

    const { channel, to } = admission.route;
    const { key } = admission.session;
    const { contents, problems } = await this.attachments.fetch(
      message,
      admission,
      this.stopping.signal,
    );
    if (!contents || problems.length > 0)
      throw new GatewayError("bad_request", joined(problems, " "));
    const run = await admission.submit(contents, channel === message.channel ? hungUp : undefined);
    const result = await this.deps.runs.result(run);
    const reply = replyText(run, result, await languageOn(this.deps, admission.route));
    const session = (await this.deps.stores.durable.sessions.load(key)) ?? admission.session;
    const sessionId = run.sessionId ?? session.sessionId;
    // Collected messages have one reply, which the first of their requests carries.
    const isCarried = reply !== null && !(run.collected && result.status === "ok");
    const deliveredTo = isCarried ? { channel, to } : null;
    const files = await this.given.links(message.channel, isCarried ? result.fileIds : null);
    return { sessionKey: key, sessionId, status: result.status, reply, files, deliveredTo };
  }

  /** A platform's message. Whatever its sender should be told goes by the outbox. */
  receive(message: Inbound): Promise<void> {
    return this.arriving.join(chatOf(replyRoute(message)), () => this.take(message));
  }

  private async take(message: Inbound): Promise<void> {
    const { channel, sentOnce, messageId = randomUUID() } = message;
    const route = replyRoute(message);
    const tell = async (text: Phrase): Promise<void> =>
      this.outbox.post({
        id: sha256(JSON.stringify([route, messageId, text])),
        key: null,
        route,
        text: text.in(await languageOn(this.deps, route)),
      });
    try {
      const admission = await this.deps.router.admit(message);
      if (admission.type === "stranger") await tell(admission.reply);
      if (admission.type !== "admitted") return;
      const store = async (): Promise<void> => {
        const { signal } = this.stopping;
        const { contents, problems } = await this.attachments.fetch(message, admission, signal);
        if (problems.length > 0) await tell(joined(problems, "\n"));
        if (contents) await admission.submit(contents);
      };
      if (!sentOnce || !bringsFiles(message)) return await store();
      await this.outbox.guard(route, LOST.in(await languageOn(this.deps, route)), store);
    } catch (error) {
      if (!(error instanceof GatewayError) || (error.code === "unavailable" && !sentOnce))
        throw error;
      this.deps.log.info({ channel, code: error.code }, "message refused");
      if (error.code !== "forbidden") await tell(error.phrase);
    }
  }
}
