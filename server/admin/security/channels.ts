import type { Config } from "../../config/schema";
import { configuredName } from "../../sessions/origin";
import type { Sender } from "../../store/senders";
import type { Findings } from "./finding";

type Known = Pick<Sender, "channel" | "peerId" | "personId">;

/** How many people may send direct messages. One person's linked identities count once. */
function countPeople(config: Config, senders: Known[]): number {
  const nameOf = (sender: Known): string =>
    configuredName(config, sender) ?? sender.personId ?? `${sender.channel}:${sender.peerId}`;
  return new Set(senders.map(nameOf)).size;
}

export function checkChannels(config: Config, paired: Known[]): Findings {
  const channels = Object.entries(config.channels)
    .filter(([, { enabled }]) => enabled)
    .map(([id, { dmPolicy, groupPolicy, allowFrom }]) => {
      const approved = paired.filter(({ channel }) => channel === id);
      const listed = allowFrom
        .filter(
          (peerId) =>
            dmPolicy !== "pairing" || !approved.some((sender) => sender.peerId === peerId),
        )
        .map((peerId) => ({ channel: id, peerId, personId: null }));
      const senders =
        dmPolicy === "disabled" ? [] : [...listed, ...(dmPolicy === "pairing" ? approved : [])];
      return { id, dmPolicy, groupPolicy, senders };
    });
  // Every channel's direct messages land in the same main session.
  const everyone = channels.flatMap(({ senders }) => senders);
  const isShared = countPeople(config, everyone) > 1;

  return channels.flatMap(({ id, dmPolicy, groupPolicy, senders }): Findings => [
    config.session.dmScope === "main" &&
      (dmPolicy === "open" || (isShared && senders.length > 0)) && {
        checkId: `channels.${id}.dm.scope_main_multiuser`,
        severity: "critical",
        title: `Direct messages on ${id} share one session with other people's`,
        remediation:
          'Each sender can ask what the others said. Set session.dmScope to "per-channel-peer".',
      },
    dmPolicy === "open" && {
      checkId: `channels.${id}.dm.open`,
      severity: "warn",
      title: `Anyone on ${id} can message the agent`,
      remediation: `Set channels.${id}.dmPolicy to "pairing" or "allowlist".`,
    },
    groupPolicy === "open" && {
      checkId: `channels.${id}.groups.open`,
      severity: "warn",
      title: `Any group on ${id} can use the agent`,
      remediation: `Set channels.${id}.groupPolicy to "allowlist", and name the groups in channels.${id}.groups.`,
    },
  ]);
}
