import { z } from "zod";
import { requireScope } from "../core/actor";
import type { Gateway } from "../gateway";
import type { Authenticate } from "./authenticate";
import { type Door, sendJson, sendUsePost } from "./exchange";
import { fileNameHeader, parseInput } from "./input";

const RANGE = /^bytes (\d{1,15})-\d+\/(\d{1,15})$/;

const headers = z.object({
  "x-file-name": fileNameHeader,
  "content-length": z.string().transform(Number),
  "content-range": z.string().regex(RANGE, 'must be like "bytes 0-999/5000"').optional(),
});

/**
 * `POST /api/imports` takes an export, whole or in pieces. Each piece has a `Content-Range`, and
 * all but the first the `id` that the first was answered with.
 */
export const importsDoor = (gateway: Gateway, authenticate: Authenticate): Door => ({
  prefix: "/api/imports",
  async handle(request, response, url) {
    const actor = requireScope(await authenticate(request), "operator.write");
    if (request.method !== "POST") return sendUsePost(response);
    const given = parseInput(headers, request.headers);
    const [, at = 0, total = given["content-length"]] =
      RANGE.exec(given["content-range"] ?? "") ?? [];
    const piece = {
      id: url.searchParams.get("id") ?? undefined,
      name: given["x-file-name"],
      at: Number(at),
      total: Number(total),
      // Destroying the request would take the refusal's connection with it.
      body: request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>,
    };
    // A body can take minutes to arrive, and access can end meanwhile.
    const refresh = async () =>
      requireScope(await gateway.credentials.refresh(actor), "operator.write");
    sendJson(response, 200, await gateway.ownImports.receive(actor, piece, refresh));
  },
});
