import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A protobuf message's fields by number: numbers for varints, and bytes for the rest. */
function fieldsOf(bytes: Buffer = Buffer.alloc(0)) {
  const fields = {};
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return value;
    }
  };
  while (at < bytes.length) {
    const tag = varint();
    const length = { 0: () => undefined, 1: () => 8, 2: varint, 5: () => 4 }[tag & 7]();
    const value = length === undefined ? varint() : bytes.subarray(at, (at += length));
    (fields[tag >> 3] ??= []).push(value);
  }
  return fields;
}

function valueOf(bytes: Buffer) {
  const { 1: text, 3: integer, 4: double, 5: list } = fieldsOf(bytes);
  if (list) return fieldsOf(list[0])[1].map(valueOf);
  return text?.[0].toString() ?? integer?.[0] ?? double?.[0].readDoubleLE();
}

/** By the field numbers of OTLP's trace.proto. */
function spanOf(bytes: Buffer) {
  const span = fieldsOf(bytes);
  const attributes = (span[9] ?? []).map(fieldsOf);
  return {
    traceId: span[1][0].toString("hex"),
    id: span[2][0].toString("hex"),
    parentId: span[4]?.[0].toString("hex"),
    name: span[5][0].toString(),
    startMs: Number(span[7][0].readBigUInt64LE() / 1_000_000n),
    attributes: Object.fromEntries(
      attributes.map((pair) => [`${pair[1][0]}`, valueOf(pair[2][0])]),
    ),
    failed: fieldsOf(span[15]?.[0])[3]?.[0] === 2,
  };
}

/** An OTLP/HTTP collector on loopback, which wants the header `x-key: open`. */
export async function startCollector() {
  const bodies: Buffer[] = [];
  const server = http.createServer(async (request, response) => {
    const body = await buffer(request);
    const { url, headers } = request;
    if (url !== "/v1/traces") return void response.writeHead(404).end();
    if (headers["content-type"] !== "application/x-protobuf")
      return void response.writeHead(415).end();
    if (headers["x-key"] !== "open") return void response.writeHead(401).end();
    bodies.push(body);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const within = (field: number) => (bytes: Buffer) => fieldsOf(bytes)[field] ?? [];
  return {
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1/traces`,
    text: () => Buffer.concat(bodies).toString(),
    spans: () => bodies.flatMap(within(1)).flatMap(within(2)).flatMap(within(2)).map(spanOf),
  };
}
