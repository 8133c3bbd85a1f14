import type { ServerResponse } from "node:http";
import { sumBy } from "es-toolkit";
import type { Completion } from "../channels/completions";
import { GatewayError, explain } from "../core/errors";
import { type ToolCallBlock, inputTokensOf } from "../core/messages";
import { sendJson, statusOf } from "./exchange";

const PING_MS = 15_000;

const ERROR_TYPES: Record<number, string> = {
  401: "authentication_error",
  403: "permission_error",
  429: "rate_limit_error",
};

/** What a completion and each of its chunks begin with. */
export interface Head {
  id: string;
  created: number;
  model: string;
}

const frame = (data: object): string => `data: ${JSON.stringify(data)}\n\n`;

function usageOf({ steps }: Completion): object {
  const counts = steps.flatMap(({ usage }) => usage ?? []);
  const [input, output] = [sumBy(counts, inputTokensOf), sumBy(counts, (usage) => usage.output)];
  return { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
}

function finishReasonOf({ toolCalls, truncated }: Completion): string {
  if (toolCalls) return "tool_calls";
  return truncated ? "length" : "stop";
}

const toWireCall = ({ id, name, arguments: input }: ToolCallBlock): object => ({
  id,
  type: "function",
  function: { name, arguments: JSON.stringify(input) },
});

export function sendCompletion(response: ServerResponse, head: Head, completion: Completion): void {
  const { reply, toolCalls } = completion;
  const content = toolCalls && !reply ? null : reply;
  const tool_calls = toolCalls?.map(toWireCall);
  const message = { role: "assistant", content, refusal: null, tool_calls };
  const choice = { index: 0, message, finish_reason: finishReasonOf(completion), logprobs: null };
  const usage = usageOf(completion);
  sendJson(response, 200, { ...head, object: "chat.completion", choices: [choice], usage });
}

/** A completion as server-sent events. */
export class CompletionStream {
  private readonly ping: NodeJS.Timeout;

  constructor(
    private readonly response: ServerResponse,
    private readonly head: Head,
  ) {
    response.writeHead(200, { "content-type": "text/event-stream", "x-accel-buffering": "no" });
    this.sendDelta({ role: "assistant", content: "" });
    // Proxies drop a connection that stays quiet while a tool runs.
    this.ping = setInterval(() => response.write(":\n\n"), PING_MS);
  }

  sendDelta(delta: object, finish_reason: string | null = null): void {
    this.send({ choices: [{ index: 0, delta, finish_reason }] });
  }

  stopPinging(): void {
    clearInterval(this.ping);
  }

  /** Calls go out whole and last, once no retry or other model can take them back. */
  end(completion: Completion, includeUsage: boolean): void {
    completion.toolCalls?.forEach((call, index) =>
      this.sendDelta({ tool_calls: [{ index, ...toWireCall(call) }] }),
    );
    this.sendDelta({}, finishReasonOf(completion));
    if (includeUsage) this.send({ choices: [], usage: usageOf(completion) });
    this.response.end("data: [DONE]\n\n");
  }

  private send(fields: object): void {
    this.response.write(frame({ ...this.head, object: "chat.completion.chunk", ...fields }));
  }
}

export function sendOpenAiError(response: ServerResponse, thrown: unknown): void {
  const status = statusOf(thrown);
  const type = ERROR_TYPES[status] ?? (status < 500 ? "invalid_request_error" : "server_error");
  const code = thrown instanceof GatewayError ? thrown.code : null;
  const body = { error: { message: explain(thrown), type, param: null, code } };
  if (response.headersSent) response.end(frame(body));
  else sendJson(response, status, body);
}
