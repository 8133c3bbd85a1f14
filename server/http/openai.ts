import type { IncomingMessage, ServerResponse } from "node:http";
import { sumBy } from "es-toolkit";
import type { Completion } from "../channels/completions";
import { agentIds } from "../config/schema";
import { type Actor, requireScope } from "../core/actor";
import { GatewayError, explain } from "../core/errors";
import { DEFAULT_AGENT } from "../core/keys";
import { inputTokensOf } from "../core/messages";
import type { Gateway } from "../gateway";
import type { Authenticate } from "./authenticate";
import { type Door, sendJson, statusOf } from "./exchange";
import { readJson } from "./input";
import { completionRequest, splitMessages } from "./openai-request";

const KEY_HEADER = "x-tacet-session-key";
const PING_MS = 15_000;

const ERROR_TYPES: Record<number, string> = {
  401: "authentication_error",
  403: "permission_error",
  429: "rate_limit_error",
};

const agentsByModel = (gateway: Gateway): Map<string, string> =>
  new Map([
    ["tacet", DEFAULT_AGENT],
    ...agentIds(gateway.config()).map((id) => [`tacet/${id}`, id] as const),
  ]);

function requireAgent(gateway: Gateway, model: string): string {
  const agents = agentsByModel(gateway);
  const agentId = agents.get(model);
  if (agentId) return agentId;
  const choices = [...agents.keys()].join(", ");
  throw new GatewayError("not_found", `model: there is no such model. Try ${choices}.`);
}

const describe = (id: string): object => ({ id, object: "model", created: 0, owned_by: "tacet" });

const frame = (data: object): string => `data: ${JSON.stringify(data)}\n\n`;

function usageOf({ steps }: Completion): object {
  const counts = steps.flatMap(({ usage }) => usage ?? []);
  const [input, output] = [sumBy(counts, inputTokensOf), sumBy(counts, (usage) => usage.output)];
  return { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
}

async function complete(
  gateway: Gateway,
  caller: Actor,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const gone = new AbortController();
  response.on("close", () => gone.abort());
  const body = await readJson(request, completionRequest);
  // A body can take minutes to arrive, and access can end meanwhile.
  const actor = requireScope(await gateway.credentials.refresh(caller), "operator.write");
  const question = {
    agentId: requireAgent(gateway, body.model),
    key: request.headersDistinct[KEY_HEADER]?.[0] || undefined,
    user: body.user || undefined,
    idempotencyKey: request.headersDistinct["idempotency-key"]?.[0] || undefined,
    ...splitMessages(body.messages),
  };

  const head = { id: "", created: Math.floor(gateway.clock.now() / 1000), model: body.model };
  const send = (fields: object): void =>
    void response.write(frame({ ...head, object: "chat.completion.chunk", ...fields }));
  const sendDelta = (delta: object, finish_reason: string | null = null): void =>
    send({ choices: [{ index: 0, delta, finish_reason }] });

  // Proxies drop a connection that stays quiet while a tool runs.
  let ping: NodeJS.Timeout | undefined;
  const completion = await gateway.completions
    .answer(actor, question, {
      signal: gone.signal,
      accepted(key, runId) {
        head.id = `chatcmpl-${runId}`;
        // The message is stored, so a client that tried again by itself would say it twice.
        response.setHeader("x-should-retry", "false");
        if (/^[ -~]+$/.test(key)) response.setHeader(KEY_HEADER, key);
        if (!body.stream) return;
        response.writeHead(200, { "content-type": "text/event-stream", "x-accel-buffering": "no" });
        sendDelta({ role: "assistant", content: "" });
        ping = setInterval(() => response.write(":\n\n"), PING_MS);
      },
      text: (content) => void (body.stream && sendDelta({ content })),
    })
    .finally(() => clearInterval(ping));
  if (completion.error) throw new GatewayError("unavailable", completion.error);

  const usage = usageOf(completion);
  const finish_reason = completion.steps.at(-1)?.stopReason === "length" ? "length" : "stop";
  if (!body.stream) {
    const message = { role: "assistant", content: completion.reply, refusal: null };
    const choices = [{ index: 0, message, finish_reason, logprobs: null }];
    return sendJson(response, 200, { ...head, object: "chat.completion", choices, usage });
  }
  sendDelta({}, finish_reason);
  if (body.stream_options?.include_usage) send({ choices: [], usage });
  response.end("data: [DONE]\n\n");
}

function sendOpenAiError(response: ServerResponse, thrown: unknown): void {
  const status = statusOf(thrown);
  const type = ERROR_TYPES[status] ?? (status < 500 ? "invalid_request_error" : "server_error");
  const code = thrown instanceof GatewayError ? thrown.code : null;
  const body = { error: { message: explain(thrown), type, param: null, code } };
  if (response.headersSent) response.end(frame(body));
  else sendJson(response, status, body);
}

/** Serves clients of OpenAI's API. To them each agent is a model. */
export const openAiDoor = (gateway: Gateway, authenticate: Authenticate): Door => ({
  prefix: "/v1/",
  async handle(request, response, { pathname }) {
    try {
      const actor = requireScope(await authenticate(request), "operator.write");
      const route = `${request.method} ${pathname}`;
      const model = /^GET \/v1\/models\/(.+)/.exec(route)?.[1]?.replace(/%2F/i, "/");
      if (route === "POST /v1/chat/completions") await complete(gateway, actor, request, response);
      else if (route === "GET /v1/models") {
        const data = [...agentsByModel(gateway).keys()].map(describe);
        sendJson(response, 200, { object: "list", data });
      } else if (model && requireAgent(gateway, model)) sendJson(response, 200, describe(model));
      else throw new GatewayError("not_found", "Tacet serves /v1/chat/completions and /v1/models.");
    } catch (err) {
      if (!(err instanceof GatewayError)) gateway.log.error({ err }, "request failed");
      sendOpenAiError(response, err);
    }
  },
});
