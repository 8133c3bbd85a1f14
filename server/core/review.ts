/** Why a session needs an admin's attention. docs/review.md says when each is raised. */
export const FLAG_KINDS = [
  "failed",
  "loop",
  "tools",
  "refusal",
  "fallback",
  "extract",
  "denied",
  "waiting",
  "undelivered",
  "thumbsDown",
  "cost",
] as const;
export type FlagKind = (typeof FLAG_KINDS)[number];

/** It holds no content. The columns are explained in prisma/schema.prisma. */
export interface Flag {
  seq: number;
  kind: FlagKind;
  sessionId: string;
  entryId: string | null;
  at: number;
  open: boolean;
}

/** `recent` is by the last change. The others are by a session's sums, and all put the most first. */
export const SESSION_ORDERS = ["recent", "cost", "tokens", "time"] as const;
export type SessionOrder = (typeof SESSION_ORDERS)[number];

/** Sums over a session's life, resets included. */
export interface Figures {
  turns: number;
  /** Read and written by models. */
  tokens: number;
  microdollars: number;
  /** From the start of each turn to its end. */
  durationMs: number;
}

export const RATINGS = ["up", "down"] as const;

export interface Rating {
  entryId: string;
  personId: string;
  sessionId: string;
  rating: (typeof RATINGS)[number];
  comment: string;
  at: number;
}

export interface ReviewNote {
  id: string;
  /** Null for the command line. */
  authorId: string | null;
  text: string;
  at: number;
}
