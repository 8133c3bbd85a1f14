import type { Access } from "../access/access";
import type { UsageMeter } from "../access/usage";
import type { Environment } from "../config/load";
import type { GetConfig } from "../config/schema";
import { withDeadline } from "../core/abort";
import { GatewayError } from "../core/errors";
import type { Log } from "../core/log";
import { type AssistantMessage, type Usage, textOf } from "../core/messages";
import type { Model } from "./catalog";
import { ModelError, toModelError } from "./failure";
import type { Models } from "./models";
import { answerOffline } from "./offline";
import { PROVIDERS, type Parts } from "./providers";
import { type OnDelta, readReply } from "./reply";
import type { CallOptions, Completer, ModelRequest } from "./request";
import { costOf, metered } from "./spending";

/** What a call under way is given. */
export interface Attempt {
  signal: AbortSignal;
  onDelta: OnDelta;
  /** Reports a sign of life, without which the call is given up after `stallSeconds`. */
  onActivity: () => void;
}

interface Dependencies {
  config: GetConfig;
  log: Log;
  env: Environment;
  models: Models;
  access: Access;
  usage: UsageMeter;
}

async function* reporting(parts: Parts, onActivity: () => void): Parts {
  for await (const part of parts) {
    onActivity();
    yield part;
  }
}

/** Every call of a model passes through here, so none goes unchecked or unbilled. */
export class ModelCalls implements Completer {
  constructor(private readonly deps: Dependencies) {}

  /** Asks a model's provider, or the offline model. */
  async complete(
    model: Model,
    request: ModelRequest,
    options: CallOptions,
  ): Promise<AssistantMessage> {
    const { endpoint } = model;
    options.signal.throwIfAborted();
    if (!endpoint) {
      const reply = answerOffline(request.messages);
      options.onDelta?.("text", textOf(reply));
      return reply;
    }
    const { api } = endpoint;
    if (api === "codex") throw new Error("Codex is a runtime, and has no provider to call.");
    const call = { model, endpoint, request, session: options.session, env: this.deps.env };
    return this.supervise(model, request, options, ({ signal, onDelta, onActivity }) =>
      readReply(model, reporting(PROVIDERS[api]({ ...call, signal }), onActivity), onDelta),
    );
  }

  /** Checks the payer, watches for a stall, bills what was used, and learns from a failure. */
  async supervise(
    model: Model,
    request: ModelRequest,
    { session, principals, signal, onDelta }: CallOptions,
    send: (attempt: Attempt) => Promise<AssistantMessage>,
  ): Promise<AssistantMessage> {
    const { config, log, models, access } = this.deps;
    const payerId = await access.requirePayer(principals);
    const { stallSeconds } = config().agents.defaults;
    const message = `it was silent for ${stallSeconds} seconds`;
    const stalled = (): Error => new ModelError(model, { kind: "timeout", message });
    const watched = (onDelta: OnDelta): Promise<AssistantMessage> =>
      withDeadline(signal, stallSeconds * 1000, stalled, (signal, timer) =>
        send({ signal, onDelta, onActivity: () => void timer.refresh() }),
      );
    const bill = (usage: Usage): void => {
      const { provider, ref } = model;
      this.deps.usage.count({ payerId, provider, model: ref, usage, cost: costOf(model, usage) });
    };
    try {
      return await metered(request, onDelta, watched, bill);
    } catch (thrown) {
      signal.throwIfAborted();
      if (thrown instanceof GatewayError && !(thrown instanceof ModelError)) throw thrown;
      const err = toModelError(model, thrown);
      models.learnFromFailure(model, request, err.failure);
      log.warn({ err, key: session?.key, model: model.ref }, "model call failed");
      throw err;
    }
  }
}
