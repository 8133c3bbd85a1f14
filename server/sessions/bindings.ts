import type { Binding } from "../config/channels";
import type { Config } from "../config/schema";
import { DEFAULT_AGENT } from "../core/keys";
import { type Origin, chatOf, foldId } from "./origin";

const RANKS = { peer: 5, parent: 4, guildOrTeam: 3, account: 2, channel: 1, none: 0 };

/** How closely a binding fits. Every field that it names must match. */
function rank(config: Config, match: Binding["match"], origin: Origin): number {
  const fold = (id?: string): string | undefined => id && foldId(config, origin.channel, id);
  const fits = (wanted?: string, actual?: string): boolean =>
    wanted === undefined || fold(wanted) === fold(actual);
  const { channel, accountId, peer, guildId, teamId } = match;

  if (channel !== origin.channel || !fits(accountId, origin.accountId)) return RANKS.none;
  if (!fits(guildId, origin.guildId) || !fits(teamId, origin.teamId)) return RANKS.none;
  if (!peer) {
    if (guildId ?? teamId) return RANKS.guildOrTeam;
    return accountId ? RANKS.account : RANKS.channel;
  }

  // Platforms disagree on what is a group and what a channel, so either word matches both.
  if ((peer.kind === "direct") !== (origin.chatType === "direct")) return RANKS.none;
  if (fits(peer.id, chatOf(origin))) return RANKS.parent;
  // A Telegram topic's id is a small number that every forum reuses, so it needs its group's.
  const thread = origin.threadId && `${chatOf(origin)}:topic:${origin.threadId}`;
  const isThread = peer.kind !== "direct" && fits(peer.id, origin.threadId);
  return isThread || fits(peer.id, thread) ? RANKS.peer : RANKS.none;
}

/** The most specific binding wins, and among equals the first. */
export function agentFor(config: Config, origin: Origin): string {
  let best = { agentId: DEFAULT_AGENT, rank: RANKS.none };
  for (const { agentId, match } of config.bindings) {
    const candidate = { agentId, rank: rank(config, match, origin) };
    if (candidate.rank > best.rank) best = candidate;
  }
  return best.agentId;
}
