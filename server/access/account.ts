import { type Actor, isAdmin } from "../core/actor";
import { GatewayError } from "../core/errors";

/**
 * For the actor's own password, tokens and sign-ins. A narrowed token must not be able to make
 * itself a successor, or to lock its owner out.
 */
export function requireAccountAccess(actor: Actor): void {
  if (!actor.tokenId || isAdmin(actor)) return;
  throw new GatewayError("forbidden", "This token cannot change the account. Sign in to do that.");
}
