import type { MainSessions } from "../channels/main-session";
import { requireChannel } from "../channels/policy";
import type { Config } from "../config/schema";
import type { Recipient } from "../core/automation";
import type { Route } from "../core/session";
import { DEFAULT_ACCOUNT } from "../sessions/origin";

export function requireRecipient(config: Config, recipient: Recipient): void {
  if (typeof recipient !== "string") requireChannel(config, recipient.channel);
}

/** Where an agent's background output goes, or null if nowhere. */
export async function routeTo(
  mains: MainSessions,
  agentId: string,
  recipient: Recipient,
): Promise<Route | null> {
  if (recipient === "none") return null;
  if (recipient === "last") return mains.lastRoute(agentId);
  return { ...recipient, accountId: DEFAULT_ACCOUNT };
}
