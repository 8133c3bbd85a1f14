import { LIMITS } from "../../core/limits";
import { type UserMessage, textBlock } from "../../core/messages";
import { type Fields, isFields, parseFields } from "../fields";

const SYSTEM_LINE = /^(System(?: \(untrusted\))?: \[[^\n]*)\n+/;
const METADATA = /^(Conversation info|Sender) \(untrusted metadata\):\n```json\n([^`]*)\n```\n+/;
const TIME = /^\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,20}\] /;

/** How the prompts begin that OpenClaw sends in the user's place. */
const AUTOMATIC =
  /^(\[cron:|\[OpenClaw heartbeat poll\]|Read HEARTBEAT\.md|Pre-compaction memory flush|A new session was started via \/new)/;

/**
 * Takes off what OpenClaw wrapped around a person's words, and puts what it says where Tacet keeps
 * it. A group's recent history stays in the text, since the reply may rest on it.
 */
export function unwrap(
  message: UserMessage,
  transport: unknown,
  channel: string | null,
): { message: UserMessage; wrapper: string } {
  const [first, ...others] = message.content;
  const whole = first?.type === "text" ? first.text : "";
  const systemLines: string[] = [];
  let { senderId: id, senderName: name } = isFields(transport) ? transport : ({} as Fields);

  let text = whole;
  for (let count = 0; count < LIMITS.importParts; count++) {
    const match = SYSTEM_LINE.exec(text) ?? METADATA.exec(text);
    if (!match) break;
    const [found, title = "", json] = match;
    if (json === undefined) systemLines.push(title);
    else if (title === "Sender") ({ id, name } = parseFields(json));
    text = text.slice(found.length);
  }
  text = text.replace(TIME, "");
  if (!text) return { message, wrapper: "" };

  const hasSender = typeof name === "string" && (typeof id === "string" || typeof id === "number");
  return {
    wrapper: whole.slice(0, whole.length - text.length),
    message: {
      ...message,
      content: [{ ...first, ...textBlock(text) }, ...others],
      ...(hasSender &&
        channel && { author: { id: `${channel}:${String(id)}`, name: String(name) } }),
      ...(systemLines.length > 0 && { systemLines }),
      ...(AUTOMATIC.test(text) && { synthetic: true }),
    },
  };
}
