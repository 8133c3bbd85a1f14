import type { Openness } from "../config/tools";
import type { Role } from "../core/actor";
import type { Principal } from "../core/run";
import type { Session } from "../core/session";

/**
 * Someone who can steer a turn: a person by role, a sender on a chat platform, or a webhook.
 * `nobody` has no rights, such as a person who has been disabled since they wrote.
 */
export type Audience = Role | "channel" | "hook" | "nobody";

/** `role` is that of the principal's account, if it has one that is not disabled. */
export function audienceOf(principal: Principal, role: Role | null, session: Session): Audience {
  switch (principal.kind) {
    case "person":
      return role ?? "nobody";
    case "sender": {
      const isOwnChat = session.ownerId !== null && session.ownerId === principal.personId;
      return isOwnChat ? (role ?? "nobody") : "channel";
    }
    // Only admins write cron jobs.
    case "operator":
    case "cron":
      return "admin";
    case "hook":
    case "heartbeat":
      return "hook";
    case "unknown":
      return "nobody";
  }
}

/** Those whose words a session holds, whoever begins the turn. Home is judged by the turn alone. */
export function writersOf({ kind, ownerId, visibility }: Session): Audience[] {
  const team: Audience[] = visibility === "team" ? ["member"] : [];
  if (ownerId !== null || ["main", "cron", "dashboard"].includes(kind)) return team;
  return [...team, kind === "hook" || kind === "heartbeat" ? "hook" : "channel"];
}

export function isOpenTo(audience: Audience, openness: Openness): boolean {
  if (audience === "nobody") return false;
  if (audience === "channel") return openness.allowChannels;
  if (audience === "hook") return openness.allowHooks;
  return audience === "admin" || openness.roles.includes(audience);
}
