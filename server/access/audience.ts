import type { Openness } from "../config/tools";
import { ROLES, type Role, SCOPE_OF_ROLE } from "../core/actor";
import { sameName } from "../core/grantees";
import type { Principal } from "../core/run";
import type { Session } from "../core/session";
import type { Who } from "./membership";

/** People with accounts: one of them, all who are in a group, or all who have a role. */
interface Accounts {
  role: Role;
  username?: string;
  groups: string[];
}

/**
 * Someone who can steer a turn: people with accounts, a sender on a chat platform, or a webhook.
 * `nobody` has no rights, such as a person who has been disabled since they wrote.
 */
export type Audience = Accounts | "channel" | "hook" | "nobody";

export const everyMember = (...groups: string[]): Audience => ({ role: "member", groups });

export const audienceOfPerson = ({ scope, name, groups }: Who): Audience => ({
  role: ROLES.find((role) => SCOPE_OF_ROLE[role] === scope) ?? "viewer",
  username: name,
  groups: groups.map((group) => group.name),
});

/** `account` is the principal's, if it has one that is not disabled. */
export function audienceOf(principal: Principal, account: Who | null, session: Session): Audience {
  const own = account ? audienceOfPerson(account) : "nobody";
  switch (principal.kind) {
    case "person":
      return own;
    case "sender":
      return session.ownerId !== null && session.ownerId === principal.personId ? own : "channel";
    // Only admins write cron jobs. A reminder runs as its person.
    case "operator":
    case "cron":
      return { role: "admin", groups: [] };
    case "hook":
    case "heartbeat":
      return "hook";
    case "unknown":
      return "nobody";
  }
}

/** Those without an account whose words a session holds. Home is judged by the turn alone. */
export function outsidersOf({ kind, ownerId }: Session): Audience[] {
  if (ownerId !== null || ["main", "cron", "dashboard"].includes(kind)) return [];
  return [kind === "hook" || kind === "heartbeat" ? "hook" : "channel"];
}

export function isOpenTo(audience: Audience, openness: Openness): boolean {
  if (audience === "nobody") return false;
  if (audience === "channel") return openness.allowChannels;
  if (audience === "hook") return openness.allowHooks;
  const { role, username, groups } = audience;
  return (
    role === "admin" ||
    openness.roles.includes(role) ||
    openness.people.some((name) => username !== undefined && sameName(name, username)) ||
    openness.groups.some((name) => groups.some((own) => sameName(name, own)))
  );
}
