import type { Openness } from "../config/tools";
import type { Role } from "../core/actor";
import type { UserMessage } from "../core/messages";
import type { Session } from "../core/session";
import type { Reach } from "../tools/reach";

/** Someone who can steer a turn: a person by role, a sender on a chat platform, or a webhook. */
export type Audience = Role | "channel" | "hook";

function originOf(session: Session, { principal, role }: Reach, opener?: UserMessage): Audience {
  if (principal.ownerId !== null) return role ?? "viewer";
  switch (principal.kind) {
    case "main":
      // Admins, senders and wake hooks all write here, so it depends on who began the turn.
      if (session.key !== principal.key || opener?.synthetic) return "hook";
      return opener?.author?.id.includes(":") ? "channel" : "admin";
    case "hook":
    case "heartbeat":
      return "hook";
    case "cron":
    case "dashboard":
      return "admin";
    default:
      return "channel";
  }
}

/** A turn gets an MCP server, or Codex, only if that is open to all of these. */
export const audiencesOf = (session: Session, reach: Reach, opener?: UserMessage): Audience[] => [
  originOf(session, reach, opener),
  ...(reach.principal.visibility === "team" ? ["member" as const] : []),
];

export function isOpenTo(audience: Audience, openness: Openness): boolean {
  if (audience === "channel") return openness.allowChannels;
  if (audience === "hook") return openness.allowHooks;
  return audience === "admin" || openness.roles.includes(audience);
}
