import { type Actor, isAdmin } from "../core/actor";
import { GatewayError } from "../core/errors";
import { type Phrase, phrase } from "../core/phrase";
import type { Session } from "../core/session";
import { type Match, fits } from "../store/match";
import type { TranscriptFilter } from "../store/transcript-filter";
import { isOwner } from "./rights";
import { visibleAsMember, visibleTo } from "./visibility";

/** The value of `review.access` that keeps an admin from a session's text. */
export type Lock = "reason" | "off";

const fitsAny = (session: Session, matches: Match[]): boolean =>
  matches.some((match) => fits(session, match));

/** What being an admin opens, earlier transcripts included. */
function reviewableBy(actor: Actor): Match[] {
  if (!isAdmin(actor)) return [];
  const { access, unlocked } = actor.review;
  const visible = visibleTo(actor);
  if (access === "open") return visible;
  return [
    { incognito: false, ownerId: null },
    ...visible.map((match) => ({ ...match, ownerId: actor.personId })),
    ...unlocked.map((key) => ({ key })),
  ];
}

/**
 * The one rule for who reads a session: its messages, title and pins, and all that is made of them.
 * Of the rest of `visibleTo`, an admin gets only the figures.
 */
export function readableBy(actor: Actor): Match[] {
  if (!isAdmin(actor) || actor.review.access === "open") return visibleTo(actor);
  return [...reviewableBy(actor), ...visibleAsMember(actor)];
}

/** For a session that the actor sees, or finds in the bin. */
export function lockOn(actor: Actor, session: Session): Lock | null {
  const { access } = actor.review;
  if (access === "open" || !isAdmin(actor)) return null;
  return fitsAny({ ...session, binnedAt: null }, readableBy(actor)) ? null : access;
}

export function lockedOut(lock: Lock): GatewayError {
  const message =
    lock === "reason"
      ? phrase("State a reason to read this thread. Its owner will see it.")
      : phrase("On this gateway, admins cannot read other people's private threads.");
  return new GatewayError("forbidden", message);
}

/** Sharing shows the current transcript only. */
export const seesEarlierTranscripts = (actor: Actor, session: Session): boolean =>
  isOwner(actor, session) || fitsAny(session, reviewableBy(actor));

/** The transcripts that a search covers: as the list, but of a shared thread only the current one. */
export function searchedFor(actor: Actor, everyone: boolean): TranscriptFilter {
  if (everyone && !isAdmin(actor)) {
    throw new GatewayError("forbidden", phrase("Only admins can search everyone's sessions."));
  }
  if (everyone && actor.review.access === "open") return visibleTo(actor);
  const own = visibleAsMember(actor).map((match) => ({
    ...match,
    currentOnly: match.ownerId === undefined,
  }));
  if (everyone) return [...own, ...reviewableBy(actor)];
  return isAdmin(actor) ? [...own, { kind: "main" }] : own;
}

/** For what would let an admin read past the rule, as signing in with a password that they set. */
export function requireOpenReview({ review: { access } }: Actor, act: Phrase): void {
  if (access === "open") return;
  const message = phrase(
    'While review.access is "{access}", only the gateway\'s operator can {act}.',
    { access, act },
  );
  throw new GatewayError("forbidden", message);
}
