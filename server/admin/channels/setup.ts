import { requireOpenReview } from "../../access/review";
import type { Connections } from "../../channels/connections";
import { OWN_CHATS, isDmScopeSet } from "../../channels/dm-scope";
import { type ChannelConfig, type ChannelType, channelOf } from "../../config/channels";
import type { Edit } from "../../config/edit";
import type { ConfigFile } from "../../config/file";
import type { Actor } from "../../core/actor";
import { GatewayError } from "../../core/errors";
import { phrase } from "../../core/phrase";
import type { Audit } from "../../people/audit";
import type { Runs } from "../../runs/runs";
import { parseIdentity } from "../../sessions/origin";
import type { Tables } from "../../store/stores";
import { SHORTEST_TOKEN } from "../security/settings";
import { type TestResult, testConnection } from "./connection-test";
import {
  type Dependencies as DependentsDependencies,
  type Dependents,
  dependentsOf,
  removalEdits,
} from "./dependents";
import {
  type ChannelForm,
  type Rules,
  SECRETS,
  addressKeyOf,
  catchUp,
  channelEdits,
  channelToEdit,
  writtenOf,
} from "./edits";

const MOST_CHANNELS = 50;

/** With a `type`, it is a channel that does not exist yet. */
export type Draft = ChannelForm & { id: string; type?: ChannelType };

/** `address` and `allowFrom` are as written, so that nothing from the environment reaches a browser. */
export interface ChannelSettings extends Rules {
  id: string;
  type: ChannelType;
  /** A bridge's `callbackUrl`, or else the `apiRoot`. Empty if the file has none. */
  address: string;
  allowFrom: string[];
}

interface Dependencies extends DependentsDependencies {
  configFile: ConfigFile;
  tables: DependentsDependencies["tables"] & Tables<"seenGroups">;
  audit: Audit;
  runs: Runs;
  connections: Connections;
}

const mainTokenOf = (channel: ChannelConfig): string =>
  "botToken" in channel ? channel.botToken : channel.token;

/**
 * A bridge, and whatever stands at `apiRoot`, vouches for who wrote a message. An admin who held
 * either could write as a linked person, and have the agent read out that person's conversations.
 */
function requireMayVouch(actor: Actor, type: ChannelType, form: ChannelForm, edits: Edit[]): void {
  const isMoved = edits.some(({ path }) => path[0] === addressKeyOf(type));
  if (type !== "http" && isMoved)
    requireOpenReview(actor, phrase("set an API address, in the file"));
  if (type === "http" && (isMoved || form.token !== undefined)) {
    requireOpenReview(actor, phrase("add a bridge or change its token or callback, in the file"));
  }
}

/** Lets an admin connect channels without touching the file. Tokens go in and never come out. */
export class ChannelSetup {
  constructor(private readonly deps: Dependencies) {}

  settings(): ChannelSettings[] {
    return Object.entries(this.deps.config().channels).map(([id, channel]) => {
      const { type, enabled, dmPolicy, groupPolicy, requireMention, language } = channel;
      const written = writtenOf(this.deps.configFile, id);
      return {
        id,
        type,
        enabled,
        dmPolicy,
        groupPolicy,
        requireMention,
        language,
        address: written[addressKeyOf(type)] ?? "",
        allowFrom: written.allowFrom?.map(String) ?? [],
      };
    });
  }

  /** Beside other channels the scope stays, since it would move the senders who are in Home. */
  async add(
    actor: Actor,
    draft: Required<Pick<Draft, "type">> & Draft,
  ): Promise<{ wroteDmScope: boolean }> {
    const { config, configFile, audit } = this.deps;
    const { edits } = this.plan(actor, draft);
    const count = Object.keys(config().channels).length;
    if (count >= MOST_CHANNELS) {
      throw new GatewayError(
        "too_many",
        phrase("There can be {mostChannels} channels. Remove one first.", {
          mostChannels: MOST_CHANNELS,
        }),
      );
    }
    const wroteDmScope = count === 0 && !isDmScopeSet(configFile);
    configFile.edit(wroteDmScope ? [OWN_CHATS, ...edits] : edits);
    await audit.record(actor, "channel.add", draft.id);
    if (wroteDmScope) await audit.record(actor, "config.dm_scope", OWN_CHATS.value);
    return { wroteDmScope };
  }

  async update(actor: Actor, draft: Omit<Draft, "type">): Promise<void> {
    const { edits } = this.plan(actor, draft);
    if (edits.length === 0) return;
    this.deps.configFile.edit(edits);
    const keys = new Set(edits.map(({ path }) => path[2]));
    await this.deps.audit.record(actor, "channel.update", `${draft.id}: ${[...keys].join(", ")}`);
  }

  /** Tries a channel as it would be with these changes. Without any, one that had failed starts again. */
  async test(actor: Actor, draft: Draft): Promise<TestResult> {
    const { edits, channel } = this.plan(actor, draft);
    const result = await testConnection(channel);
    if (result.ok && edits.length === 0) this.deps.connections.retry(draft.id);
    return result;
  }

  dependents(id: string): Promise<Dependents> {
    return dependentsOf(this.deps, id);
  }

  /** Conversations stay. So do cron jobs and reminders, which then say that they were not delivered. */
  async remove(actor: Actor, id: string): Promise<void> {
    const { configFile, tables, audit, runs } = this.deps;
    channelToEdit(configFile, id);
    configFile.edit(removalEdits(this.deps, id));
    await audit.record(actor, "channel.remove", id);
    await tables.senders.removeChannel(id);
    await tables.seenGroups.removeChannel(id);
    await runs.stopAllOf(
      (asker) => asker.kind === "sender" && parseIdentity(asker.identity).channel === id,
    );
  }

  /** Takes every sender out of Home. Any other scope keeps them apart already. */
  async separateChats(actor: Actor): Promise<void> {
    const { configFile, audit } = this.deps;
    if (catchUp(configFile).session.dmScope !== "main") return;
    configFile.edit([OWN_CHATS]);
    await audit.record(actor, "config.dm_scope", OWN_CHATS.value);
  }

  /** The edits that a draft asks for, and the channel that they would give. Nothing changes. */
  private plan(actor: Actor, draft: Draft): { edits: Edit[]; channel: ChannelConfig } {
    const { configFile } = this.deps;
    const { id, type: newType, ...form } = draft;
    if (newType && channelOf(catchUp(configFile), id)) {
      throw new GatewayError(
        "conflict",
        phrase("id: there is a channel called {id} already.", { id }),
      );
    }
    const type = newType ?? channelToEdit(configFile, id).type;
    const fields = channelEdits(type, form, newType ? undefined : writtenOf(configFile, id));
    requireMayVouch(actor, type, form, fields);
    if (type === "http" && form.token && form.token.length < SHORTEST_TOKEN) {
      throw new GatewayError(
        "bad_request",
        phrase("token: must have {shortestToken} characters or more", {
          shortestToken: SHORTEST_TOKEN,
        }),
      );
    }

    const edits = [...(newType ? [{ path: ["type"], value: type }] : []), ...fields].map(
      (edit) => ({
        ...edit,
        path: ["channels", id, ...edit.path],
      }),
    );
    const { [id]: channel, ...others } = configFile.preview(edits).channels;
    if (!channel?.type) throw new GatewayError("bad_request", phrase("id: choose another"));
    // Two channels would take each other's messages.
    const [twin] =
      Object.entries(others).find(([, other]) => mainTokenOf(other) === mainTokenOf(channel)) ?? [];
    const [key] = SECRETS[type];
    if (twin && key && form[key]) {
      throw new GatewayError(
        "conflict",
        phrase("{key}: the channel {twin} has this one already.", { key, twin }),
      );
    }
    return { edits, channel };
  }
}
