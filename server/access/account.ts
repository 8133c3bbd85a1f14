import { type Actor, isAdmin, requireScope } from "../core/actor";
import { GatewayError } from "../core/errors";
import { phrase } from "../core/phrase";
import type { Person } from "../store/people";

/** Whether an account may write at all, in any session. */
export const canWrite = ({ disabled, role }: Person): boolean => !disabled && role !== "viewer";

/**
 * For the actor's own password, tokens and sign-ins. A narrowed token must not be able to make
 * itself a successor, or to lock its owner out.
 */
export function requireAccountAccess(actor: Actor): void {
  if (!actor.tokenId || isAdmin(actor)) return;
  throw new GatewayError(
    "forbidden",
    phrase("This token cannot change the account. Sign in to do that."),
  );
}

/**
 * For what is the actor's own and matters to nobody else, such as folders. A viewer may change it,
 * but not through a token: one that was made to read must never change anything. Returns their id.
 */
export function requirePersonal(actor: Actor): string {
  if (actor.tokenId) requireScope(actor, "operator.write");
  if (actor.personId !== null) return actor.personId;
  throw new GatewayError(
    "bad_request",
    phrase("The command line has no account. Use a person's token."),
  );
}
