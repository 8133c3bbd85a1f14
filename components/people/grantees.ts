import type { Grantees } from "@/server/core/grantees";

export const NOBODY: Grantees = { groups: [], people: [] };

/** Such as "Support, ana and 2 more". */
export function listGrantees({ groups, people }: Grantees, none = "Nobody"): string {
  const names = [...groups, ...people];
  if (names.length <= 3) return names.join(", ") || none;
  return `${names.slice(0, 2).join(", ")} and ${names.length - 2} more`;
}
