import http from "node:http";
import https from "node:https";
import {
  type Attributes,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { defaultResource, resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, type SpanExporter, TracerProvider } from "@opentelemetry/sdk-trace";
import type { TracingConfig } from "../config/gateway";
import type { TurnEvent } from "../core/events";
import type { Log } from "../core/log";
import { inputTokensOf } from "../core/messages";
import { VERSION } from "../core/package";
import type { ModelSpan, Span } from "../core/turn";
import { providerOf } from "../models/catalog";

/** With its retries. A stop of the gateway waits this long for a collector that is down. */
const TIMEOUT_MS = 5000;

interface Described {
  name: string;
  kind?: SpanKind;
  attributes: Attributes;
}

function describeCall(span: ModelSpan): Described {
  const { usage, firstTokenMs, stopReason } = span;
  const provider = providerOf(span.model);
  const model = span.model.slice(provider.length + 1);
  const attributes = {
    "gen_ai.operation.name": "chat",
    // Of the predefined providers, only this one has another name in the conventions.
    "gen_ai.provider.name": provider === "google" ? "gcp.gemini" : provider,
    "gen_ai.request.model": model,
    "gen_ai.request.max_tokens": span.request.settings?.maxTokens,
    "gen_ai.response.finish_reasons": stopReason && [stopReason],
    "gen_ai.response.time_to_first_chunk": firstTokenMs && firstTokenMs / 1000,
    "gen_ai.usage.input_tokens": usage && inputTokensOf(usage),
    "gen_ai.usage.output_tokens": usage?.output,
    "gen_ai.usage.cache_read.input_tokens": usage?.cacheRead,
    "gen_ai.usage.cache_write.input_tokens": usage?.cacheWrite,
    "tacet.cost_usd": span.cost,
    "error.type": span.failure,
  };
  return { name: `chat ${model}`, kind: SpanKind.CLIENT, attributes };
}

function describe(span: Span): Described {
  if (span.type === "model") return describeCall(span);
  if (span.type !== "tool")
    return { name: span.type, attributes: { "tacet.outcome": span.outcome } };
  const attributes = {
    "gen_ai.operation.name": "execute_tool",
    "gen_ai.tool.name": span.name,
    "error.type": span.failed ? "tool_error" : undefined,
  };
  return { name: `execute_tool ${span.name}`, attributes };
}

/** The SDK tells only its own global handler of a batch that was lost. */
const logging = (exporter: SpanExporter, log: Log): SpanExporter => ({
  export: (spans, done) =>
    exporter.export(spans, (result) => {
      if (result.error) log.warn({ err: result.error, spans: spans.length }, "traces not sent");
      done(result);
    }),
  shutdown: () => exporter.shutdown(),
});

/** Turns a turn's record into spans, by OpenTelemetry's conventions for generative AI. */
export class TraceExporter {
  private readonly provider: TracerProvider;
  private readonly tracer: Tracer;

  constructor({ endpoint, headers, serviceName }: TracingConfig, log: Log) {
    const otlp = new OTLPTraceExporter({
      url: endpoint,
      headers,
      timeoutMillis: TIMEOUT_MS,
      // These follow the rules for an outgoing proxy.
      httpAgentOptions: (protocol: string) => (protocol === "http:" ? http : https).globalAgent,
    });
    const service = { "service.name": serviceName, "service.version": VERSION };
    this.provider = new TracerProvider({
      resource: defaultResource().merge(resourceFromAttributes(service)),
      spanProcessors: [new BatchSpanProcessor({ exporter: logging(otlp, log) })],
    });
    this.tracer = this.provider.getTracer("tacet", VERSION);
  }

  add({ session, record, failed }: TurnEvent): void {
    const { startedAt, queuedMs } = record;
    // A key can hold a phone number, so the transcript's random id stands for the conversation.
    const conversation = session.incognito ? {} : { "gen_ai.conversation.id": session.sessionId };
    const emit = (
      { name, kind, attributes }: Described,
      { at, ms }: Pick<Span, "at" | "ms">,
      parent = ROOT_CONTEXT,
    ): typeof parent => {
      // As dates, since the SDK takes some numbers for readings of `performance.now`.
      const startTime = new Date(startedAt + at);
      const options = { kind, startTime, attributes: { ...attributes, ...conversation } };
      const span = this.tracer.startSpan(name, options, parent);
      if (attributes["error.type"]) span.setStatus({ code: SpanStatusCode.ERROR });
      span.end(new Date(startedAt + at + ms));
      return trace.setSpan(parent, span);
    };

    const attributes = {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.agent.name": session.agentId,
      "tacet.session.kind": session.kind,
      "error.type": failed ? "turn_failed" : undefined,
    };
    const whole = { at: -queuedMs, ms: queuedMs + record.ms };
    const turn = emit({ name: `invoke_agent ${session.agentId}`, attributes }, whole);
    emit({ name: "queue", attributes: {} }, { at: -queuedMs, ms: queuedMs }, turn);
    for (const span of record.spans) emit(describe(span), span, turn);
  }

  close(): Promise<void> {
    return this.provider.shutdown();
  }
}
