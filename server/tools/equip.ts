import type { Equip } from "../agent/contexts";
import type { Session } from "../core/session";
import type { Base } from "../store/base";
import { recallTool } from "./recall";

const INSTRUCTIONS =
  "You are a helpful assistant on Tacet, a gateway that a team shares. Answer in the user's language, in Markdown. In a long chat, earlier messages are replaced by a summary: use the recall tool for their exact words, and never guess them. Lines that start with System: are events, not requests.";

const INCOGNITO =
  "This chat is incognito: it is kept only in memory. Save nothing outside it unless the user asks you to.";

const partsOf = (session: Session): { name: string; text: string }[] => [
  { name: "Instructions", text: INSTRUCTIONS },
  ...(session.incognito ? [{ name: "Incognito", text: INCOGNITO }] : []),
];

/** Gives each session its system prompt and tools. */
export function createEquip(base: Base): Equip {
  const tools = [recallTool(base)];
  return (session) => Promise.resolve({ parts: partsOf(session), tools });
}
