import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { field } from "../config/values";
import { requireScope } from "../core/actor";
import { paced } from "../core/pace";
import type { Gateway } from "../gateway";
import { EXPORT_FORMATS, exportSession } from "../sessions/export";
import type { Authenticate } from "./authenticate";
import type { Door } from "./exchange";
import { parseInput } from "./input";

const TYPES = { jsonl: "application/x-ndjson", md: "text/markdown" };

const query = z.object({
  key: field,
  format: z.enum(EXPORT_FORMATS).default("jsonl"),
  sessionId: field.optional(),
});

/** `GET /api/export?key=&format=` streams a transcript as a download. */
export const exportDoor = (gateway: Gateway, authenticate: Authenticate): Door => ({
  prefix: "/api/export",
  async handle(request, response, url) {
    const actor = requireScope(await authenticate(request), "operator.read");
    const input = parseInput(query, Object.fromEntries(url.searchParams));
    const { filename, pieces } = await exportSession(gateway, actor, input);
    response.writeHead(200, {
      "content-type": `${TYPES[input.format]}; charset=utf-8`,
      "content-disposition": `attachment; filename="${filename}"`,
    });
    await pipeline(pieces, paced, response);
  },
});
