import type { IncomingMessage } from "node:http";
import formatBytes from "bytes";
import { z } from "zod";
import { GatewayError } from "../core/errors";

/** Refuses a value that does not fit, naming each field. */
export function parseInput<T extends z.ZodType>(schema: T, value: unknown): z.output<T> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues.map(
    ({ path, message }) => `${z.core.toDotPath(path) || "body"}: ${message}`,
  );
  throw new GatewayError("bad_request", problems.join("; "));
}

export async function readJson<T extends z.ZodType>(
  request: IncomingMessage,
  schema: T,
  maxBytes: number,
): Promise<z.output<T>> {
  const refuseAbove = (bytes: number): void => {
    if (bytes <= maxBytes) return;
    const limit = formatBytes(maxBytes, { unitSeparator: " " });
    throw new GatewayError("too_large", `A request's body can be ${limit} at most.`);
  };
  refuseAbove(Number(request.headers["content-length"] ?? 0));

  const chunks: Buffer[] = [];
  let bytes = 0;
  // Destroying the request would take the refusal's connection with it.
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    refuseAbove((bytes += chunk.length));
    chunks.push(chunk);
  }

  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
  } catch (cause) {
    throw new GatewayError("bad_request", "body: must be JSON.", { cause });
  }
  return parseInput(schema, value);
}
