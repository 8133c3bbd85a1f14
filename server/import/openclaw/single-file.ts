import { GatewayError } from "../../core/errors";
import { DEFAULT_AGENT } from "../../core/keys";
import { phrase } from "../../core/phrase";
import { uuidOf } from "../../core/secrets";
import { printed } from "../fields";
import { threadKeyOf } from "../ids";
import type { Job, Owner } from "../report";
import { asOwn, readSettings } from "../tacet/own";
import type { Conversation } from "./conversation";
import { type Outline, notATranscript, readOutline } from "./outline";
import type { Source } from "./source";

/** A thread for a transcript that no index names. */
export function threadOf(outline: Outline, agentId: string, seed = ""): Conversation {
  const { id } = outline.header ?? {};
  const identity = `${printed(id)} ${outline.opening}`;
  const sessionId = typeof id === "string" && /^[\w.-]{1,128}$/.test(id) ? id : uuidOf(identity);
  const key = threadKeyOf(agentId, identity + seed);
  return { fields: { key, agentId, kind: "dashboard" }, parts: [{ identity, sessionId, outline }] };
}

/**
 * One file as a thread. It keeps its ids only if the operator imports it, and nobody else has it
 * already.
 */
export async function readThread(
  job: Job,
  source: Source,
  owner: Owner | null,
): Promise<Conversation> {
  const { deps, problems, isUpload } = job;
  const { file } = source;
  const outline = await readOutline(source, problems);
  if (!outline.nodes.some(({ type }) => ["message", "compaction"].includes(type))) {
    throw outline.header
      ? new GatewayError(
          "bad_request",
          phrase("The transcript holds no message, so nothing was imported."),
        )
      : notATranscript();
  }
  if (!outline.header) problems.push({ file, line: 1, message: phrase("The header is missing.") });

  let thread = threadOf(outline, DEFAULT_AGENT);
  const holder = (await deps.store.sessions.load(thread.fields.key))?.ownerId;
  if (owner && (isUpload || holder !== owner.personId)) {
    const own = threadOf(outline, DEFAULT_AGENT, owner.personId);
    const isApart = isUpload || holder || (await deps.store.sessions.load(own.fields.key));
    if (isApart) thread = asOwn(own, owner);
  }
  const settings = readSettings(job, file, outline.header?.thread, owner);
  const fields = { ...thread.fields, ...settings, ownerId: owner?.personId ?? null };
  return { ...thread, fields: { ...fields, importedAt: deps.clock.now() } };
}
