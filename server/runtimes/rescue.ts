import { type Target, deriveContext } from "../context/derive";
import { type Exclusion, excluded, partId, sendable, withoutOmitted } from "../context/exclusions";
import type { ActiveHistory } from "../context/history";
import { hasImages } from "../context/shorten";
import type { ModelSettings } from "../core/client";
import type { NoticeEntry, StoredMessage } from "../core/entries";
import { userMessage } from "../core/messages";
import { MEMORY_FILE } from "../memory/notes";
import type { Model } from "../models/catalog";
import { PROBE_TOKENS } from "../models/diagnosis";
import type { ModelError } from "../models/failure";
import type { ModelRequest } from "../models/request";
import type { Notice } from "../sessions/sessions";
import { findRejected } from "./bisect";
import type { Remedy } from "./recovery";

/** Some servers take no more, and say so in words of their own. */
const MODEST_ANSWER = 4096;

/** Something in a request that can be left out. */
interface Part {
  id: string;
  /** As people are told of it. */
  name: string;
}

const NAMES = { user: "a message", assistant: "a reply", toolResult: "a tool's result" };

/** In the order in which they came, and with how many of them the model last accepted. */
function partsOf(stored: ActiveHistory, target: Target): { parts: Part[]; trusted: number } {
  const { preamble, addendum } = sendable(stored, target);
  const { session, boundary, entries } = withoutOmitted(stored);
  // The model never answers without its instructions, whether Tacet's or an admin's.
  const memory = preamble.parts.filter(({ name }) => name === MEMORY_FILE);
  const fixed = [
    ...memory.map(({ name, text }) => ({ id: partId(text), name })),
    ...preamble.tools.map((tool) => ({ id: partId(tool), name: `the tool ${tool.name}` })),
    ...session.pins.map((pin) => ({ id: partId(pin), name: "a pinned fact" })),
    ...(boundary ? [{ id: boundary.id, name: "the summary" }] : []),
  ];
  // A failed turn's reply is never sent.
  const sent = entries.filter(
    ({ message }) => message.role !== "assistant" || message.stopReason !== "error",
  );
  const answered = sent.findLastIndex(
    ({ message }) => message.role === "assistant" && message.request,
  );
  const parts = [
    ...fixed,
    ...sent.map(({ id, message }) => ({ id, name: NAMES[message.role] })),
    ...(addendum
      ? [{ id: partId(addendum), name: "what was recalled from other conversations" }]
      : []),
  ];
  return { parts, trusted: fixed.length + Math.max(0, answered) };
}

/** Ways to send the same conversation more plainly, where they would change anything. */
function plainerWays(active: ActiveHistory, { ref }: Model): Notice[] {
  const idsOf = (kind: Exclusion, fits: (entry: StoredMessage) => boolean): string[] => {
    const already = excluded(active, kind);
    return active.entries
      .filter((entry) => !already.has(entry.id) && fits(entry))
      .map(({ id }) => id);
  };
  const flattens = idsOf(
    "flattens",
    ({ message }) =>
      message.role === "assistant" &&
      message.content.some((block) => block.type !== "text" || block.replay),
  );
  const withholds = idsOf("withholds", hasImages);
  const asText = `${ref} rejected the record of earlier reasoning or tool calls, so it now gets them as plain text.`;
  return [
    ...(flattens.length > 0 ? [{ flattens, text: asText }] : []),
    ...(withholds.length > 0
      ? [
          {
            withholds,
            level: "warning",
            text: `${ref} rejected an image, so the images so far are left out from here on.`,
          } as const,
        ]
      : []),
  ];
}

/**
 * The last resort, for a rejection whose cause is unknown. It tries the request with things left
 * out, to find what keeps the session from going on. Undefined if nothing in the session does.
 */
export async function rescue(
  error: ModelError,
  active: ActiveHistory,
  target: Target,
  accepts: (request: ModelRequest) => Promise<boolean>,
): Promise<Remedy | undefined> {
  function acceptsWith(change: Partial<Notice>, settings?: ModelSettings): Promise<boolean> {
    const notice: NoticeEntry = {
      type: "notice",
      id: "",
      timestamp: 0,
      level: "info",
      text: "",
      ...change,
    };
    const { request } = deriveContext({ ...active, notices: [...active.notices, notice] }, target);
    const endsOpen = !["user", "toolResult"].includes(request.messages.at(-1)?.role ?? "");
    const messages = endsOpen ? [...request.messages, userMessage("Go on.")] : request.messages;
    return accepts({ ...request, ...settings, messages, maxTokens: PROBE_TOKENS });
  }

  // With a topic the notice changes nothing, so this is the same request but for its output limit.
  const isStillRejected = async (): Promise<boolean> => !(await acceptsWith({ topic: "probe" }));
  if (!(await isStillRejected())) {
    return error.kind === "invalid_request"
      ? { do: "retry", maxTokens: Math.min(MODEST_ANSWER, target.model.maxTokens) }
      : undefined;
  }
  // A server that failed may just have come back, which would make any change look like the cure.
  const holds = async (): Promise<boolean> => error.kind !== "server" || isStillRejected();

  if (target.effort && (await acceptsWith({ topic: "probe" }, { effort: undefined }))) {
    error.message = `${error.reason} It takes the request without the effort "${target.effort}", so choose another.`;
    return undefined;
  }
  for (const notice of plainerWays(active, target.model)) {
    if (await acceptsWith(notice)) return (await holds()) ? { do: "exclude", notice } : undefined;
  }

  const { parts, trusted } = partsOf(active, target);
  const omits = await findRejected(
    parts.map(({ id }) => id),
    trusted,
    (ids) => acceptsWith({ omits: ids }),
  );
  if (!omits?.length || !(await holds())) return undefined;
  const names = new Set(parts.filter(({ id }) => omits.includes(id)).map(({ name }) => name));
  const text = `${target.model.ref} rejected ${new Intl.ListFormat("en").format(names)}. That is kept here, but left out of what the model is sent from now on.`;
  const endsTurn = active.entries.some(({ id }) => omits.includes(id));
  return { do: "exclude", notice: { level: "warning", text, omits }, endsTurn };
}
