import type { SessionRow } from "../lib/api";
import type { Row } from "./rows";

/** Whether one of the messages is not the person's own. `server/context/authors.ts` asks alike. */
export function othersWrote(rows: Row[], { kind }: SessionRow, personId: string | null): boolean {
  return rows.some(({ entry }) => {
    if (entry.type !== "message" || entry.message.role !== "user") return false;
    const id = entry.message.author?.id;
    if (id === undefined || id === personId) return false;
    // What reaches their direct chat from a platform is theirs, and stays so in a fork.
    if (kind === "direct" && entry.principals?.[0].kind !== "person") return false;
    return !entry.principals?.some(
      (each) => each.kind === "sender" && each.identity === id && each.personId === personId,
    );
  });
}
