import { type AgentSources, agentOf } from "../../access/agents";
import type { AgentDirectory } from "../../agents/directory";
import { letsGroupIn } from "../../channels/policy";
import type { KnownGroup, SeenGroups } from "../../channels/seen-groups";
import type { ChannelConfig } from "../../config/channels";
import { type Edit, listEdits, requireLiteral } from "../../config/edit";
import type { ConfigFile } from "../../config/file";
import type { Actor } from "../../core/actor";
import { GatewayError } from "../../core/errors";
import { phrase } from "../../core/phrase";
import type { Audit } from "../../people/audit";
import { agentFor } from "../../sessions/bindings";
import { foldId } from "../../sessions/origin";
import { bindEdits, namesGroup, unbindEdits } from "./bindings";
import { channelToEdit } from "./edits";

export interface GroupRow extends Pick<KnownGroup, "channel" | "name" | "seenAt"> {
  groupId: string;
  isLetIn: boolean;
  /** Only under `allowlist` are groups let in one by one. */
  policy: ChannelConfig["groupPolicy"];
  /** The agent that answers there. */
  agentId: string;
  /** Whether a binding names this group. */
  isBound: boolean;
  /** The agent is not open to everyone, so it ignores senders who are not linked to one of its users. */
  agentIsClosed: boolean;
}

/** `agentId: null` takes the group's binding away. What is left out stays as it is. */
export interface GroupChange {
  channel: string;
  groupId: string;
  letIn?: boolean;
  agentId?: string | null;
}

interface Dependencies extends AgentSources {
  configFile: ConfigFile;
  audit: Audit;
  agentDirectory: AgentDirectory;
  seenGroups: SeenGroups;
}

/** Lets groups in, shuts them out and chooses their agents. */
export class ChannelGroups {
  constructor(private readonly deps: Dependencies) {}

  async list(): Promise<GroupRow[]> {
    const config = this.deps.config();
    const rows: GroupRow[] = [];
    for (const [channel, settings] of Object.entries(config.channels)) {
      for (const group of await this.deps.seenGroups.of(channel)) {
        const { name, seenAt, place } = group;
        const agentId = agentFor(config, { ...place, channel, peerId: "" });
        rows.push({
          channel,
          groupId: place.groupId,
          name,
          seenAt,
          agentId,
          isLetIn: letsGroupIn(config, settings, { channel, groupId: place.groupId }),
          policy: settings.groupPolicy,
          isBound: config.bindings.some((binding) => namesGroup(config, binding, group)),
          agentIsClosed: agentOf(this.deps, agentId).users !== null,
        });
      }
    }
    return rows;
  }

  async set(actor: Actor, { channel, groupId, letIn, agentId }: GroupChange): Promise<void> {
    const { config, configFile, audit, seenGroups, agentDirectory } = this.deps;
    const known = await seenGroups.of(channel);
    const settings = channelToEdit(configFile, channel);
    const group = known.find(({ foldedId }) => foldedId === foldId(config(), channel, groupId));
    if (!group) {
      throw new GatewayError(
        "not_found",
        phrase("The bot has not seen that group. Write a message in it."),
      );
    }

    const edits = letIn === undefined ? [] : this.listingEdits(settings, group, letIn);
    if (agentId) edits.push(...bindEdits(this.deps, group, agentDirectory.get(actor, agentId).id));
    if (agentId === null) {
      edits.push(...unbindEdits(this.deps, (binding) => namesGroup(config(), binding, group)));
    }
    // A bridge chooses its groups' ids.
    requireLiteral(edits);
    configFile.edit(edits);
    const subject = `${channel}:${group.foldedId}`;
    if (letIn !== undefined) {
      await audit.record(actor, `channel.group.${letIn ? "let-in" : "shut-out"}`, subject);
    }
    if (agentId) await audit.record(actor, "channel.group.bind", `${subject} to ${agentId}`);
    if (agentId === null) await audit.record(actor, "channel.group.unbind", subject);
  }

  private listingEdits(settings: ChannelConfig, group: KnownGroup, letIn: boolean): Edit[] {
    const { groupPolicy, groups } = settings;
    const { channel, foldedId, place } = group;
    if (groupPolicy === (letIn ? "disabled" : "open")) {
      const message = phrase(
        'channels.{channel}.groupPolicy is "{groupPolicy}". Edit the channel to choose its groups one by one.',
        { channel, groupPolicy },
      );
      throw new GatewayError("conflict", message);
    }
    const isIt = (id: string): boolean => foldId(this.deps.config(), channel, id) === foldedId;
    const change = letIn ? { append: groups.some(isIt) ? [] : [place.groupId] } : { drop: isIt };
    return listEdits(["channels", channel, "groups"], groups, change);
  }
}
