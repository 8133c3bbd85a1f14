"use client";

import { useQuery } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, RefreshCw, TriangleAlert } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { LIVE, type Outputs, trpc } from "../lib/api";
import { formatCompact, formatCount, formatNames, plural } from "../lib/format";
import { OFFLINE } from "../models/providers";
import { Badge } from "../ui/badge";
import { Button, buttonClass } from "../ui/button";
import { List, ListItem } from "../ui/list";
import { Page, Section } from "../ui/page";
import { Stat } from "../ui/stat";
import { Loaded } from "../ui/states";
import { RelativeTime } from "../ui/time";
import { formatCost, sum, tokensOf } from "../usage/sums";

const ICONS = {
  ok: <CircleCheck role="img" aria-label="Fine" className="text-accent" />,
  info: <Info role="img" aria-label="Note" />,
  warn: <TriangleAlert role="img" aria-label="Warning" className="text-warning" />,
  critical: <CircleAlert role="img" aria-label="Problem" className="text-danger" />,
};

const CHANNEL_ICONS = {
  connected: ICONS.ok,
  off: ICONS.info,
  connecting: ICONS.info,
  reconnecting: ICONS.warn,
  failed: ICONS.critical,
};

type Status = Outputs["gateway"]["status"];

const link = (href: string, text: string): ReactNode => (
  <Link href={href} prefetch={false} className={buttonClass({ size: "sm" })}>
    {text}
  </Link>
);

function Figures({ status }: { status: Status }): ReactNode {
  const people = useQuery(trpc.users.list.queryOptions()).data?.filter(({ disabled }) => !disabled);
  const rows = useQuery(trpc.usage.everyone.queryOptions({ days: 30 })).data?.rows;
  const used = sum(rows ?? []);
  return (
    <div className="grid grid-cols-2 gap-3 lg:grid-cols-4">
      <Stat label="People" value={people ? formatCount(people.length) : "…"}>
        {people && plural(people.filter(({ role }) => role === "admin").length, "admin")}
      </Stat>
      <Stat label="Sessions" value={formatCount(status.sessions)}>
        Stored on disk
      </Stat>
      <Stat label="Incognito" value={formatCount(status.incognito)}>
        In memory only
      </Stat>
      <Stat label="Tokens in 30 days" value={rows ? formatCompact(tokensOf(used)) : "…"}>
        {used.cost > 0 ? formatCost(used.cost) : "Input and output"}
      </Stat>
    </div>
  );
}

function Health({ status }: { status: Status }): ReactNode {
  const setup = useQuery(trpc.models.overview.queryOptions()).data;
  const channels = useQuery(trpc.channels.list.queryOptions(undefined, LIVE)).data ?? [];
  const shared = useQuery(trpc.channels.sharedMain.queryOptions(undefined, LIVE)).data ?? [];
  const servers = useQuery(trpc.mcp.list.queryOptions(undefined, LIVE)).data ?? [];
  const { version, startedAt, configProblem } = status;
  return (
    <List label="Health">
      <ListItem lead={ICONS.ok} title={`Tacet ${version} is running`}>
        Started <RelativeTime time={startedAt} />
      </ListItem>
      {configProblem ? (
        <ListItem
          lead={ICONS.critical}
          title="The latest edit of the configuration was not applied"
        >
          <p className="whitespace-pre-wrap">{configProblem}</p>
          The last valid one is still in force. Correct the file before the next start.
        </ListItem>
      ) : (
        <ListItem lead={ICONS.ok} title="The configuration is valid">
          Edits of the file apply as they are saved.
        </ListItem>
      )}
      {shared.map(({ agentId, senders }) => (
        <ListItem
          key={agentId}
          lead={ICONS.critical}
          title={`${senders.length} people share the main session of the agent ${agentId}`}
        >
          {formatNames(senders)} write there, and each can learn what the others said. Set{" "}
          <code>session.dmScope</code> to <code>per-channel-peer</code>, or link identities that are
          one person’s in <code>session.identityLinks</code>.
        </ListItem>
      ))}
      {setup?.primary === OFFLINE && (
        <ListItem
          lead={ICONS.warn}
          title="No language model is connected"
          actions={link("/admin/models", "Connect")}
        >
          Replies only quote the conversation back.
        </ListItem>
      )}
      {setup && setup.primary !== OFFLINE && (
        <ListItem
          lead={ICONS.ok}
          title={`The default model is ${setup.primary}`}
          actions={link("/admin/models", "Models")}
        >
          {setup.fallbacks.length > 0
            ? `It falls back to ${setup.fallbacks.join(", then ")}.`
            : "It has no fallback."}
        </ListItem>
      )}
      {servers.map(
        ({ id, own, status }) =>
          !own &&
          status.state === "failed" && (
            <ListItem
              key={id}
              lead={ICONS.critical}
              title={`The MCP server ${id} has failed`}
              actions={link("/admin/mcp", "MCP")}
            >
              {status.cause}
            </ListItem>
          ),
      )}
      {channels.map((channel) => (
        <ListItem
          key={channel.id}
          lead={CHANNEL_ICONS[channel.state]}
          title={`The channel ${channel.id} ${channel.state === "failed" ? "has" : "is"} ${channel.state}`}
        >
          {"cause" in channel && channel.cause}
        </ListItem>
      ))}
    </List>
  );
}

function Security(): ReactNode {
  const audit = useQuery(trpc.security.audit.queryOptions(undefined, { staleTime: 0 }));
  return (
    <Section
      title="Security"
      description="Settings that put conversations at risk."
      actions={
        <Button
          size="sm"
          icon={RefreshCw}
          busy={audit.isFetching}
          onClick={() => void audit.refetch()}
        >
          Check again
        </Button>
      }
    >
      <Loaded query={audit}>
        {({ findings, sandbox }) => (
          <List label="Security findings">
            {findings.length === 0 && (
              <ListItem lead={ICONS.ok} title="The audit found nothing to change" />
            )}
            {findings.map(({ checkId, severity, title, remediation }) => (
              <ListItem
                key={checkId}
                lead={ICONS[severity]}
                title={
                  <>
                    {title} {severity === "critical" && <Badge tone="danger">Critical</Badge>}
                  </>
                }
              >
                {remediation}
              </ListItem>
            ))}
            <ListItem
              lead={sandbox.enabled && sandbox.confined ? ICONS.ok : ICONS.info}
              title={sandbox.summary}
            />
          </List>
        )}
      </Loaded>
    </Section>
  );
}

export function Overview(): ReactNode {
  const status = useQuery(trpc.gateway.status.queryOptions(undefined, LIVE));
  return (
    <Page title="Overview" description="How the gateway is doing, and what needs you.">
      <Loaded query={status}>
        {(data) => (
          <>
            <Figures status={data} />
            <div className="grid grid-cols-1 gap-x-3 gap-y-6 xl:grid-cols-2">
              <Section title="Health" description="Kept up to date while this is open.">
                <Health status={data} />
              </Section>
              <Security />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
