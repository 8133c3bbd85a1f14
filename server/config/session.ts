import { z } from "zod";
import { QUEUE_MODES } from "../core/session";
import { count, duration, section, size } from "./values";

export const sessionSection = section({
  incognito: section({
    allow: z.enum(["members", "admins", "off"]).default("members"),
    idleTtl: duration.prefault("24h"),
    maxBytesPerUser: size.prefault("64mb"),
    maxBytes: size.prefault("512mb"),
  }).prefault({}),
});

export const messagesSection = section({
  queue: section({
    mode: z.enum(QUEUE_MODES).default("followup"),
    cap: count.default(20),
  }).prefault({}),
});
