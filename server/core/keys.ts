import { randomUUID } from "node:crypto";

export const DEFAULT_AGENT = "main";

const INCOGNITO = /^agent:[^:]+:(?:dashboard|subagent|internal-session-effects):incognito-/i;

export const isIncognito = (key: string): boolean => INCOGNITO.test(key);

export const sessionKey = (agentId: string, rest: string): string => `agent:${agentId}:${rest}`;

export const mainKey = (agentId: string): string => sessionKey(agentId, "main");

export const newThreadKey = (agentId: string, incognito: boolean): string =>
  sessionKey(agentId, `dashboard:${incognito ? "incognito-" : ""}${randomUUID()}`);
