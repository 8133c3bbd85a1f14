"use client";

import { useQuery } from "@tanstack/react-query";
import { Cable, Hash, MessageCircle, MessagesSquare, Send } from "lucide-react";
import type { ReactNode } from "react";
import { LIVE, type Outputs, trpc } from "../lib/api";
import { formatNames } from "../lib/format";
import { Badge } from "../ui/badge";
import { List, ListItem } from "../ui/list";
import { Card, Page } from "../ui/page";
import { Callout, Empty, Loaded } from "../ui/states";
import { Deliveries } from "./deliveries";
import { PairedSenders, PairingRequests } from "./pairing";

const PLATFORMS = {
  telegram: ["Telegram", Send],
  slack: ["Slack", Hash],
  discord: ["Discord", MessageCircle],
  http: ["HTTP bridge", Cable],
} as const;

const STATES = {
  connected: ["Connected", "accent"],
  connecting: ["Connecting", "neutral"],
  reconnecting: ["Reconnecting", "warning"],
  untried: ["Not tried yet", "neutral"],
  unreachable: ["Unreachable", "danger"],
  failed: ["Failed", "danger"],
  off: ["Off", "neutral"],
} as const;

function Channel({ channel }: { channel: Outputs["channels"]["list"][number] }): ReactNode {
  const [platform, Icon] = PLATFORMS[channel.type];
  const [state, tone] = STATES["untried" in channel ? "untried" : channel.state];
  return (
    <ListItem
      lead={<Icon />}
      title={
        <>
          {platform}
          {channel.id !== channel.type && (
            <span className="font-normal text-soft">{channel.id}</span>
          )}
          <span className="ml-auto flex">
            <Badge tone={tone}>{state}</Badge>
          </span>
        </>
      }
    >
      {"cause" in channel && channel.cause}
    </ListItem>
  );
}

function SharedMain(): ReactNode {
  const { data = [] } = useQuery(trpc.channels.sharedMain.queryOptions(undefined, LIVE));
  return data.map(({ agentId, senders }) => (
    <Callout key={agentId} tone="warning">
      {formatNames(senders)} share one conversation with the agent {agentId}, so each can learn what
      the others said. Set <code>session.dmScope</code> to <code>per-channel-peer</code>.
    </Callout>
  ));
}

export function Channels(): ReactNode {
  const channels = useQuery(trpc.channels.list.queryOptions(undefined, LIVE));
  return (
    <Page title="Channels" description="The chat platforms on which people reach the agent.">
      <SharedMain />
      <Loaded query={channels}>
        {(list) =>
          list.length === 0 ? (
            <Card>
              <Empty icon={MessagesSquare} title="No channel yet">
                Add Telegram, Slack, Discord or a bridge of your own under <code>channels</code> in
                tacet.json. It connects as soon as the file is saved.
              </Empty>
            </Card>
          ) : (
            <>
              <List label="Channels">
                {list.map((channel) => (
                  <Channel key={channel.id} channel={channel} />
                ))}
              </List>
              <PairingRequests />
            </>
          )
        }
      </Loaded>
      <Deliveries />
      <PairedSenders />
    </Page>
  );
}
