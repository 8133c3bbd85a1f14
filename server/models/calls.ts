import type { Access } from "../access/access";
import type { UsageMeter } from "../access/usage";
import type { Environment } from "../config/load";
import type { GetConfig } from "../config/schema";
import { withDeadline } from "../core/abort";
import { GatewayError } from "../core/errors";
import type { Log } from "../core/log";
import { type AssistantMessage, type Usage, textOf } from "../core/messages";
import { overdue } from "../core/pace";
import { type Phrase, phrase } from "../core/phrase";
import type { SessionStores } from "../store/stores";
import type { Endpoint, Model } from "./catalog";
import { cleanRequest } from "./clean";
import { diagnose } from "./diagnosis";
import { withEffort } from "./effort";
import { ModelError, isMalformed, toModelError } from "./failure";
import { withContents } from "./file-contents";
import { HeldPictures } from "./held-pictures";
import type { Models } from "./models";
import type { Compacted, CompactionApi } from "./native-compaction";
import { answerOffline } from "./offline";
import type { CallOutcomes } from "./outcomes";
import type { Call } from "./provider-call";
import { PROVIDERS } from "./providers";
import { type OnDelta, readReply } from "./reply";
import type { CallOptions, Completer, ModelRequest } from "./request";
import { isAccepted } from "./retries";
import { type Billable, costOf, metered } from "./spending";

/** What a call under way is given. */
export interface Attempt {
  signal: AbortSignal;
  onDelta: OnDelta;
  /** Reports a sign of life, without which the call is given up after `stallSeconds`. */
  onActivity: () => void;
  /** Also starts `replySeconds` again, for a program whose call is many calls of its model. */
  onProgress: () => void;
}

interface Dependencies {
  config: GetConfig;
  log: Log;
  env: Environment;
  stores: SessionStores;
  models: Models;
  access: Access;
  usage: UsageMeter;
  outcomes: CallOutcomes;
}

/** Every call of a model passes through here, so none goes unchecked or unbilled. */
export class ModelCalls implements Completer {
  constructor(private readonly deps: Dependencies) {}

  /** Asks a model's provider, in plainer forms if it rejects the usual one, or the offline model. */
  async complete(
    model: Model,
    request: ModelRequest,
    options: CallOptions,
  ): Promise<AssistantMessage> {
    try {
      return await this.send(model, request, options);
    } catch (error) {
      if (options.skipsDiagnosis || !isMalformed(error)) throw error;
      const { session, principals, signal } = options;
      const forms = await diagnose(model, request, error.failure, (sample, forms) =>
        isAccepted(signal, () =>
          this.send({ ...model, forms }, sample, { session, principals, signal }),
        ),
      );
      if (forms.length === model.forms.length) throw error;
      const again = this.send({ ...model, forms }, request, options);
      // They are kept only if they were what this request lacked.
      if (
        await again.then(
          () => true,
          (next) => !isMalformed(next),
        )
      ) {
        this.deps.log.info({ model: model.ref, forms }, "a model needs plainer requests");
        await this.deps.models.learnForms(model, forms);
      }
      return again;
    }
  }

  /** Asks a model's provider to compact the request's messages, and not to answer them. */
  async compact(
    model: Model,
    api: CompactionApi,
    request: ModelRequest,
    options: CallOptions,
  ): Promise<Compacted> {
    if (!model.endpoint) throw new Error("The offline model has no provider.");
    const call = await this.prepare(model, model.endpoint, request, options);
    return this.supervise(model, request, options, ({ signal, onActivity }) =>
      api.compact({ ...call, signal }, onActivity),
    );
  }

  /** The request with the pictures and the text that its messages refer to. */
  async withFiles(request: ModelRequest, { session }: CallOptions): Promise<ModelRequest> {
    if (!session) return request;
    const { files } = this.deps.stores.of(session.key);
    return { ...request, messages: await withContents(files, request.messages) };
  }

  /** Checks the payer, watches for a stall, bills what was used, and learns from a failure. */
  async supervise<T extends Billable>(
    model: Model,
    request: ModelRequest,
    { session, principals, signal, onDelta, onActivity, onSend, onUsage }: CallOptions,
    send: (attempt: Attempt) => Promise<T>,
  ): Promise<T> {
    const { config, log, models, access, outcomes } = this.deps;
    const payerId = await access.requirePayer(principals);
    const { stallSeconds, replySeconds } = config().agents.defaults;
    const longest = Math.max(replySeconds, stallSeconds);
    const late = (message: Phrase) => (): Error =>
      new ModelError(model, { kind: "timeout", message });
    const [stalled, endless] = [
      late(phrase("it was silent for {stallSeconds} seconds", { stallSeconds })),
      late(phrase("it was still writing after {longest} seconds", { longest })),
    ];
    const watched = (onDelta: OnDelta): Promise<T> =>
      withDeadline(signal, longest * 1000, endless, (signal, whole) =>
        withDeadline(signal, stallSeconds * 1000, stalled, (signal, timer) => {
          const isAlive = (): void => (timer.refresh(), onActivity?.());
          const onProgress = (): void => (whole.refresh(), isAlive());
          return send({ signal, onDelta, onActivity: isAlive, onProgress });
        }),
      );
    const bill = (usage: Usage): void => {
      const { provider, ref } = model;
      const [sessionKey, cost] = [session?.key, costOf(model, usage)];
      this.deps.usage.count({ payerId, sessionKey, provider, model: ref, usage, cost });
      onUsage?.(usage, cost);
    };
    onSend?.(model, request);
    try {
      const reply = await metered(request, onDelta, watched, bill);
      outcomes.note(model, null);
      return reply;
    } catch (thrown) {
      signal.throwIfAborted();
      if (thrown instanceof GatewayError && !(thrown instanceof ModelError)) throw thrown;
      const err = toModelError(model, thrown);
      outcomes.note(model, err.kind);
      models.learnFromFailure(model, request, err.failure);
      log.warn({ err, key: session?.key, model: model.ref }, "model call failed");
      throw err;
    }
  }

  private async prepare(
    model: Model,
    endpoint: Endpoint,
    given: ModelRequest,
    options: CallOptions,
  ): Promise<Omit<Call, "signal">> {
    // With a long context, each of these steps takes a while.
    await overdue();
    const request = cleanRequest(await this.withFiles(given, options), model.forms);
    await overdue();
    const pictures = new HeldPictures();
    // Bedrock's package signs the body that it has made.
    if (endpoint.api !== "bedrock-converse-stream")
      request.messages = pictures.hold(request.messages);
    const { session } = options;
    const { env } = this.deps;
    return { model: withEffort(model, request.effort), endpoint, request, pictures, session, env };
  }

  private async send(
    model: Model,
    given: ModelRequest,
    options: CallOptions,
  ): Promise<AssistantMessage> {
    const { endpoint } = model;
    options.signal.throwIfAborted();
    if (!endpoint) {
      const reply = answerOffline(given.messages);
      options.onDelta?.("text", textOf(reply));
      return reply;
    }
    const { api } = endpoint;
    if (api === "codex" || api === "acp") throw new Error("A program has no provider to call.");
    const call = await this.prepare(model, endpoint, given, options);
    return this.supervise(model, given, options, (attempt) =>
      readReply(model, PROVIDERS[api]({ ...call, signal: attempt.signal }), attempt),
    );
  }
}
