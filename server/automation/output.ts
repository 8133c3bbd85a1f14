import { requireChannel } from "../channels/policy";
import type { Channels } from "../channels/channels";
import type { Config } from "../config/schema";
import type { Recipient } from "../core/automation";
import type { Session } from "../core/session";
import type { Sessions } from "../sessions/sessions";

/** Output of an id that was sent before is dropped. */
export type Send = (
  from: Session,
  recipient: Recipient,
  output: { id: string; text: string },
) => Promise<void>;

export const createSend =
  (sessions: Sessions, channels: Channels): Send =>
  async (from, recipient, output) => {
    if (recipient === "none") return;
    if (recipient === "last") await channels.deliver(await sessions.main(from.agentId), output);
    else await channels.deliver(from, { ...output, target: recipient });
  };

export function requireRecipient(config: Config, recipient: Recipient): void {
  if (typeof recipient !== "string") requireChannel(config, recipient.channel);
}
