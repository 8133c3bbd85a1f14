export const SESSION_KINDS = [
  "dashboard",
  "main",
  "direct",
  "group",
  "channel",
  "thread",
  "cron",
  "hook",
  "heartbeat",
  "subagent",
  "acp",
  "probe",
  "openai",
] as const;
/** `dashboard` is a thread in the Control UI; `thread` is a thread or topic on a chat platform. */
export type SessionKind = (typeof SESSION_KINDS)[number];

/** From the narrowest to the widest. */
export const VISIBILITIES = ["private", "team-read", "team"] as const;
export type Visibility = (typeof VISIBILITIES)[number];

export const QUEUE_MODES = ["followup", "collect", "interrupt"] as const;
export type QueueMode = (typeof QUEUE_MODES)[number];

export const EFFORTS = ["none", "low", "medium", "high", "xhigh", "max"] as const;
/** How hard a model is asked to reason. */
export type Effort = (typeof EFFORTS)[number];

export const CHAT_TYPES = ["direct", "group", "channel"] as const;
export type ChatType = (typeof CHAT_TYPES)[number];

/** An address on a chat platform. */
export interface Route {
  channel: string;
  accountId: string;
  /** A person's id in a direct chat, else the group's. */
  to: string;
  /** Unknown for a target that someone typed in. */
  chatType?: ChatType;
  threadId?: string;
}

/** The same for all threads of a chat. */
export const chatOf = ({ channel, accountId, to }: Route): string =>
  JSON.stringify([channel, accountId, to]);

/** Someone's session that a copy was made from. */
export type Original = {
  ownerId: string;
  /** Its key as the audit log has it. */
  digest: string;
};

/** A conversation, named by its key. The columns are explained in prisma/schema.prisma. */
export interface Session {
  key: string;
  sessionId: string;
  generation: number;
  agentId: string;
  kind: SessionKind;
  incognito: boolean;
  ownerId: string | null;
  visibility: Visibility;
  sharedWith: string[] | null;
  channel: string | null;
  route: Route | null;
  label: string | null;
  labelSource: "chosen" | "derived" | "unknown";
  originals: Original[] | null;
  model: string | null;
  effort: Effort | null;
  queueMode: QueueMode | null;
  serversOff: string[] | null;
  pinned: boolean;
  archived: boolean;
  verbose: boolean;
  pins: string[];
  readBy: string[] | null;
  boundaryId: string | null;
  contextFrom: number;
  totalTokens: number;
  compactionCount: number;
  activeBytes: number;
  bytes: number;
  sessionStartedAt: number;
  lastInteractionAt: number;
  updatedAt: number;
  importedAt: number | null;
  binnedFrom: string | null;
  binnedAt: number | null;
  binnedBy: string | null;
}

/** A session in the bin, under the key by which people and the audit log know it. */
export const underOwnKey = (session: Session): Session => ({
  ...session,
  key: session.binnedFrom ?? session.key,
});

/** It holds one stateless API request, in memory, for as long as that is being answered. */
export const isStateless = ({ incognito, kind }: Session): boolean =>
  incognito && kind === "openai";

/** An `abandoned` transcript continues a version that the session has left, and may return to. */
export type EndReason = "reset" | "daily" | "idle" | "compacted" | "restored" | "abandoned";

export interface Transcript {
  sessionId: string;
  predecessorId: string | null;
  startedAt: number;
  endedAt: number | null;
  endReason: EndReason | null;
}
