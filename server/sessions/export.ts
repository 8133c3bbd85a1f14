import { requireMayCopy } from "../access/rights";
import type { Actor } from "../core/actor";
import { GatewayError } from "../core/errors";
import { paced } from "../core/pace";
import { phrase } from "../core/phrase";
import { withFileData } from "../files/in-jsonl";
import type { Audit } from "../people/audit";
import type { SessionStores } from "../store/stores";
import { readableTranscripts } from "./history";
import { toJsonl } from "./jsonl";
import { toMarkdown } from "./markdown";
import type { Sessions } from "./sessions";

export const EXPORT_FORMATS = ["jsonl", "md"] as const;

export interface ExportRequest {
  key: string;
  format: (typeof EXPORT_FORMATS)[number];
  /** One of the session's earlier transcripts, in place of the current one. */
  sessionId?: string;
}

export interface Export {
  /** It holds nothing of the conversation, since browsers remember the names of downloads. */
  filename: string;
  pieces: AsyncIterable<string>;
}

interface Dependencies {
  stores: SessionStores;
  sessions: Sessions;
  audit: Audit;
}

const MAX_TEXT_LENGTH = 200 * 1024 * 1024;

export async function exportSession(
  { stores, sessions, audit }: Dependencies,
  actor: Actor,
  request: ExportRequest,
): Promise<Export> {
  const session = await sessions.get(actor, request.key);
  requireMayCopy(actor, session, "export");
  const { key, format, sessionId = session.sessionId } = request;
  const readable = await readableTranscripts(stores, actor, session);
  const transcript = readable.find((each) => each.sessionId === sessionId);
  if (!transcript) throw new GatewayError("not_found", phrase("There is no such transcript."));
  await audit.recordAct(actor, session, "export");

  const { transcripts } = stores.of(key);
  return {
    filename: `tacet-${sessionId.replace(/[^\w-]/g, "").slice(0, 36)}.${format}`,
    pieces:
      format === "md"
        ? toMarkdown(session, transcripts.read(sessionId))
        : withFileData(
            stores.of(key).files,
            toJsonl(session, transcript, transcripts.readTree(sessionId)),
          ),
  };
}

/** All of an export, for callers that cannot take a stream. */
export async function readExport(
  deps: Dependencies,
  actor: Actor,
  request: ExportRequest,
): Promise<{ filename: string; pieces: string[] }> {
  const { filename, pieces } = await exportSession(deps, actor, request);
  const all: string[] = [];
  let length = 0;
  for await (const piece of paced(pieces)) {
    all.push(piece);
    if ((length += piece.length) <= MAX_TEXT_LENGTH) continue;
    throw new GatewayError(
      "too_large",
      phrase("This transcript is over 200 MB. Download it from /api/export."),
    );
  }
  return { filename, pieces: all };
}
