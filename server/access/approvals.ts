import { type Actor, isAdmin } from "../core/actor";
import type { Approval, Risk } from "../core/approval";
import type { Principal } from "../core/run";
import { type Session, isStateless } from "../core/session";
import { accountOf } from "./principals";
import { rightsOf } from "./rights";

/** The allowance that waives incognito's question for every tool. No tool's scope is empty. */
export const WAIVER = "";

/** Names whose allowances apply. What one asker has allowed never lets another's calls through. */
export const askerOf = (principal: Principal): string =>
  accountOf(principal) ?? (principal.kind === "sender" ? principal.identity : principal.kind);

/** The person who asked, where they can open the session. Null stands for the admins. */
export function deciderOf(principal: Principal, host: Session): string | null {
  const account = accountOf(principal);
  return principal.kind === "sender" && account !== host.ownerId ? null : account;
}

/** For someone who sees `host`. An admin can stop a person's turn, but not allow its calls. */
export const mayDecide = (actor: Actor, { deciderId }: Approval, host: Session): boolean =>
  deciderId === null
    ? isAdmin(actor)
    : deciderId === actor.personId && rightsOf(actor, host).includes("speak");

/** A stateless request is held in memory too, but it is no thread, and nobody could be asked. */
export const leavesIncognito = (risk: Risk, session: Session): boolean =>
  Boolean(risk.leavesThread) && session.incognito && !isStateless(session);

/** Whether what the asker has allowed in the thread covers a call that would otherwise wait. */
export const isCovered = (
  { reason, scope }: Pick<Approval, "reason" | "scope">,
  allowed: string[],
): boolean => allowed.includes(scope) || (reason === null && allowed.includes(WAIVER));
