import { randomUUID } from "node:crypto";

export const DEFAULT_AGENT = "main";

/** What the keys of other sources begin with. A channel of such an id could forge them. */
export const RESERVED_SEGMENTS = [
  "main",
  "direct",
  "cron",
  "hook",
  "subagent",
  "acp",
  "dashboard",
  "explicit",
  "openai",
  "openai-user",
  "internal-session-effects",
];

const INCOGNITO = /^agent:[^:]+:(?:dashboard|subagent|openai|internal-session-effects):incognito-/i;

export const isIncognito = (key: string): boolean => INCOGNITO.test(key);

/** A durable key may not have the segment that marks incognito threads. */
export const unreserved = (key: string): string =>
  isIncognito(key) ? key.replace(/^((?:[^:]+:){3})/, "$1legacy-") : key;

export const sessionKey = (agentId: string, rest: string): string => `agent:${agentId}:${rest}`;

export const mainKey = (agentId: string): string => sessionKey(agentId, "main");

export const newThreadKey = (
  agentId: string,
  incognito: boolean,
  id: string = randomUUID(),
): string => sessionKey(agentId, `dashboard:${incognito ? "incognito-" : ""}${id}`);

export const newStatelessKey = (agentId: string): string =>
  sessionKey(agentId, `openai:incognito-${randomUUID()}`);
