import { z } from "zod";
import { SESSION_KINDS } from "../core/session";
import { duration, section } from "./values";

/** The main session cannot be removed, so it takes no rule. */
export const removableKind = z.enum(SESSION_KINDS).exclude(["main"]);
export type RemovableKind = z.output<typeof removableKind>;

const keep = z.union(
  [z.literal("forever"), duration],
  'must be "forever", or a duration above zero such as "90d"',
);
/** In milliseconds since a session's last change. */
export type Keep = z.output<typeof keep>;

export const retentionSection = section({
  kinds: z.partialRecord(removableKind, keep).default({}),
  /** By a group's name, for all that its members own. */
  groups: z.record(z.string().min(1), keep).default({}),
  /** Whether pinned and archived sessions go too. */
  includePinned: z.boolean().default(false),
  auditLog: duration.optional(),
});
export type RetentionConfig = z.output<typeof retentionSection>;
