import type { Channels } from "../channels/channels";
import { channelOf } from "../config/channels";
import type { Config } from "../config/schema";
import type { Recipient } from "../core/automation";
import { GatewayError } from "../core/errors";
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
  if (typeof recipient === "string" || channelOf(config, recipient.channel)) return;
  const known = Object.keys(config.channels).join(", ");
  const next = known ? `Try ${known}.` : "Add one under channels in the configuration.";
  const message = `channel: there is no channel "${recipient.channel}". ${next}`;
  throw new GatewayError("bad_request", message);
}
