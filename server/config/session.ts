import { z } from "zod";
import { QUEUE_MODES } from "../core/session";
import { checkResets, resetFields } from "./reset";
import { retentionSection } from "./retention";
import { count, duration, section, size } from "./values";

const DM_SCOPES = ["main", "per-peer", "per-channel-peer", "per-account-channel-peer"] as const;

const identity = z
  .string()
  .regex(/^[a-z0-9_-]{1,64}:./, 'must be "<channel>:<peerId>", such as "telegram:123"');

const identityLinks = z
  .record(z.string().min(1, "must not be empty"), z.array(identity))
  .superRefine((links, context) => {
    const names = new Map<string, string>();
    for (const [name, identities] of Object.entries(links)) {
      for (const identity of identities) {
        const first = names.get(identity) ?? name;
        names.set(identity, first);
        if (first === name) continue;
        const message = `"${identity}" is already linked to "${first}"`;
        context.addIssue({ code: "custom", path: [name], message });
      }
    }
  });

const maintenance = section({
  mode: z.enum(["enforce", "warn"]).default("enforce"),
  pruneAfter: duration.prefault("30d"),
  maxEntries: count.default(500),
  conversations: z.enum(["keep", "prune"]).default("keep"),
  resetArchiveRetention: duration.optional(),
  maxDiskBytes: size.prefault("10gb"),
  highWaterBytes: size.optional(),
}).refine(({ maxDiskBytes, highWaterBytes = 0 }) => highWaterBytes <= maxDiskBytes, {
  path: ["highWaterBytes"],
  error: "must not be above maxDiskBytes",
  when: ({ issues }) => issues.length === 0,
});
export type MaintenanceConfig = z.output<typeof maintenance>;

export const sessionSection = section({
  dmScope: z.enum(DM_SCOPES).default("main"),
  identityLinks: identityLinks.default({}),
  ...resetFields,
  maintenance: maintenance.prefault({}),
  retention: retentionSection.prefault({}),
  incognito: section({
    allow: z.enum(["members", "admins", "off"]).default("members"),
    default: z.boolean().default(false),
    allowKeep: z.boolean().default(true),
    idleTtl: duration.prefault("24h"),
    maxBytesPerUser: size.prefault("64mb"),
    maxBytes: size.prefault("512mb"),
  }).prefault({}),
}).superRefine(checkResets, { when: ({ issues }) => issues.length === 0 });

export const messagesSection = section({
  queue: section({
    mode: z.enum(QUEUE_MODES).default("followup"),
    cap: count.default(20),
    capPerSender: count.default(200),
  }).prefault({}),
});
