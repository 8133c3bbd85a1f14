import { chunk } from "es-toolkit";
import type { PruningConfig } from "../../config/agents";
import { type Context, type Target, deriveContext } from "../../context/derive";
import { renderQuotes } from "../../context/engines/quotes";
import { type ActiveHistory, addEntries, emptyActive } from "../../context/history";
import { type AssistantMessage, modelRefOf } from "../../core/messages";
import { thenRest } from "../../core/pace";
import type { Session } from "../../core/session";
import type { TreeNode } from "../../core/tree";
import type { RequestRecord } from "../../core/turn";
import { type Model, providerOf } from "../../models/catalog";
import type { Preamble, ToolSpec } from "../../models/request";
import type { Passage } from "../../plugins/context-engine";
import type { SessionStore } from "../../store/stores";
import type { Setup } from "./setup";

export const NO_LONGER_STORED = "[No longer stored.]";

const READ_BATCH = 200;
/** Without a record, nothing says where a request began, and an imported transcript can be huge. */
const MOST_UNRECORDED = 200;

type Stretch = Pick<RequestRecord, "sessionId" | "boundaryId"> & { nodes: TreeNode[] };

/** The entries that a request was derived from, whichever version the session follows now. */
export async function recordedStretch(
  { transcripts, paths }: SessionStore,
  { sessionId, from, through, boundaryId }: RequestRecord,
): Promise<Stretch> {
  const tree = await paths.tree(sessionId);
  const [last] = await transcripts.at([through]);
  const end = last && tree.get(last.id);
  const path = end ? tree.pathTo(end) : tree.path;
  return { sessionId, boundaryId, nodes: path.filter(({ seq }) => seq >= from && seq <= through) };
}

/** The entries that lead to a reply, from the cut of the last compaction before it. */
export async function likelyStretch(
  { transcripts, paths }: SessionStore,
  sessionId: string,
  replyId: string,
): Promise<Stretch> {
  const tree = await paths.tree(sessionId);
  const path = tree.pathTo(tree.get(replyId)?.parent ?? null);
  const boundary = path.findLast(({ type }) => type === "compaction");
  const [entry] = boundary ? await transcripts.at([boundary.seq]) : [];
  const from = entry?.type === "compaction" ? (tree.get(entry.firstKeptEntryId)?.seq ?? 0) : 0;
  const kept = path.filter((node) => node.seq >= from && node !== boundary).slice(-MOST_UNRECORDED);
  const nodes = boundary ? [boundary, ...kept] : kept;
  return { sessionId, boundaryId: boundary?.id ?? null, nodes };
}

/** For a reply whose own setup was never stored, or is no longer. */
export const bareSetup = (
  { visibility, ownerId }: Session,
  reply: AssistantMessage,
  pruning: PruningConfig,
): Setup => ({
  visibility,
  ownerId,
  parts: [],
  pins: [],
  model: { ref: modelRefOf(reply), id: reply.model, runtime: "loop", window: Infinity, forms: [] },
  pruning: { ...pruning, mode: "off" },
});

/** The other fields bear only on a request's sizes, which are recorded and not worked out again. */
const modelOf = ({ api, ...model }: Setup["model"]): Model => ({
  ...model,
  provider: providerOf(model.ref),
  name: model.id,
  endpoint: api ? { api, baseUrl: "" } : null,
  windowSource: "configured",
  maxTokens: Infinity,
  efforts: [],
  params: {},
  rate: 1,
});

async function readStretch(
  { transcripts }: SessionStore,
  session: Session,
  { nodes, ...place }: Stretch,
): Promise<ActiveHistory> {
  const active = emptyActive({ ...session, ...place });
  for (const batch of chunk(nodes, READ_BATCH)) {
    await addEntries(active, await transcripts.at(batch.map(({ seq }) => seq)));
  }
  return active;
}

async function readQuotes(
  { transcripts }: SessionStore,
  readable: string[],
  passages: Passage[],
): Promise<Target["quotes"]> {
  const ids = passages.map(({ id }) => id);
  const entries = await transcripts.messages(readable, ids, { everyVersion: true });
  return { passages, text: renderQuotes(entries, passages) };
}

/** Derives a past request by the code that derives new ones. `textOf` gives a stored prompt. */
export async function deriveAgain(
  store: SessionStore,
  session: Session,
  inputs: { stretch: Stretch; setup: Setup; addendum?: string; readable: string[] },
  textOf: (digest: string) => Promise<string | undefined>,
): Promise<Context> {
  const { stretch, setup, addendum, readable } = inputs;
  const { visibility, ownerId, pruning, reader, selection } = setup;
  const textOrNote = async (digest: string): Promise<string> =>
    (await textOf(digest)) ?? NO_LONGER_STORED;
  const pins = await Promise.all(setup.pins.map(textOrNote));
  const preamble: Preamble = {
    parts: await Promise.all(
      setup.parts.map(async ({ digest, ...part }) => ({ ...part, text: await textOrNote(digest) })),
    ),
    tools: JSON.parse((setup.tools && (await textOf(setup.tools))) ?? "[]") as ToolSpec[],
  };
  const active = await readStretch(store, { ...session, visibility, ownerId, pins }, stretch);
  const quotes = setup.quotes && (await readQuotes(store, readable, setup.quotes));
  const model = modelOf(setup.model);
  const target = { model, preamble, pruning, addendum, reader, selection, quotes };
  return thenRest(() => deriveContext(active, target));
}
