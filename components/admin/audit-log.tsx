"use client";

import { keepPreviousData, useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { Download, ScrollText } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Outputs, client, showError, trpc } from "../lib/api";
import { formatTime } from "../lib/format";
import { t } from "../lib/i18n";
import { PersonName, useFullNames } from "../people/person-name";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Options, Select } from "../ui/field";
import { Page } from "../ui/page";
import { Empty, Loaded, ShowMore } from "../ui/states";
import { type Column, Table } from "../ui/table";

type AuditRow = Outputs["audit"]["list"]["events"][number];
type Filter = { actor?: string; action?: string };

/** By the beginning of an action's name. */
const ACTIONS = {
  "session.": t("Anything on threads"),
  "session.reason": t("Reasons stated by admins"),
  "session.read": t("Threads opened by admins"),
  "session.search": t("Threads searched by admins"),
  "session.export": t("Threads exported by admins"),
  "session.fork": t("Threads forked by admins"),
  "session.copy.": t("Admins' copies passed on"),
  "session.stop": t("Threads stopped by admins"),
  "session.allow": t("Tool calls allowed by admins"),
  "session.deny": t("Tool calls denied by admins"),
  "session.compact": t("Threads compacted by admins"),
  "session.review": t("Threads reviewed by admins"),
  "session.note": t("Notes left by admins"),
  "session.share.": t("Threads shared or unshared"),
  "session.delete": t("Threads deleted"),
  "session.forget": t("Messages forgotten"),
  "session.undelete": t("Threads restored from the bin"),
  "session.purge": t("Threads deleted for good"),
  "session.hold": t("Threads put on hold"),
  "session.handover": t("Threads handed over"),
  "incognito.start": t("Incognito threads started"),
  "incognito.keep": t("Incognito threads kept"),
  "session.end": t("Incognito threads ended"),
  "sign-in": t("Sign-ins"),
  "sign-in.failed": t("Failed sign-ins"),
  "user.": t("Accounts"),
  "group.": t("Groups"),
  "agent.": t("Agents"),
  "invitation.": t("Invitations"),
  "token.": t("API tokens"),
  "model.": t("Models"),
  "mcp.": t("MCP servers"),
  "web.": t("Web tools"),
  "channel.": t("Channels"),
  "pairing.": t("Pairing"),
  "cron.": t("Cron jobs"),
  "maintenance.": t("Maintenance"),
  "backup.": t("Backups"),
};

const NOTABLE =
  /^(session\.(read|search|export|fork)|sign-in\.failed|user\.(erase|disable|role\.admin))$/;

const Id = ({ id }: { id: string }): ReactNode => (
  <span className="font-mono text-xs text-soft">{id}</span>
);

function Subject({ action, subject, owner, reason }: AuditRow): ReactNode {
  if (!subject) return null;
  const digest = /^hmac-sha256:.*:(\w{8})\w+$/.exec(subject)?.[1];
  if (!digest) return /^[\da-f-]{12,}$/.test(subject) ? <Id id={subject} /> : subject;
  const thread = owner ? t("{owner}'s thread", { owner }) : t("Thread");
  return (
    <span title={subject}>
      {action.startsWith("session.copy.") ? t("A copy of {thread}", { thread }) : thread}{" "}
      <Id id={digest} />
      {reason && <span className="block wrap-anywhere text-soft">“{reason}”</span>}
    </span>
  );
}

function Action({ action, owner }: AuditRow): ReactNode {
  return <Badge tone={owner || NOTABLE.test(action) ? "warning" : "neutral"}>{action}</Badge>;
}

const COLUMNS: Column<AuditRow>[] = [
  {
    header: t("Event"),
    className: "space-y-1 wrap-anywhere sm:hidden",
    cell: (event) => (
      <>
        <p className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <Action {...event} /> <Subject {...event} />
        </p>
        <p className="text-xs text-soft">
          <PersonName username={event.actor} /> · {formatTime(event.at)}
        </p>
      </>
    ),
  },
  {
    header: t("When"),
    className: "whitespace-nowrap text-soft max-sm:hidden",
    cell: ({ at }) => formatTime(at),
  },
  {
    header: t("Who"),
    className: "max-w-56 truncate font-medium max-sm:hidden",
    cell: ({ actor }) => <PersonName username={actor} />,
  },
  { header: t("Action"), className: "max-sm:hidden", cell: (event) => <Action {...event} /> },
  {
    header: t("Subject"),
    className: "w-full max-w-0 min-w-40 truncate max-sm:hidden",
    cell: (event) => <Subject {...event} />,
  },
];

async function download(filter: Filter): Promise<void> {
  const parts: string[] = [];
  let cursor: number | null = null;
  do {
    const part: Outputs["audit"]["export"] = await client.audit.export.mutate({
      ...filter,
      cursor,
    });
    parts.push(part.csv);
    cursor = part.nextCursor;
  } while (cursor);
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "tacet-audit.csv" }).click();
  URL.revokeObjectURL(href);
}

export function AuditLog(): ReactNode {
  const [filter, setFilter] = useState<Filter>({});
  const fullName = useFullNames();
  const people = useQuery(trpc.users.list.queryOptions());
  const exporting = useMutation({ mutationFn: download, onError: showError });
  const list = useInfiniteQuery(
    trpc.audit.list.infiniteQueryOptions(filter, {
      getNextPageParam: (page) => page.nextCursor,
      placeholderData: keepPreviousData,
      staleTime: 0,
    }),
  );
  const events = list.data?.pages.flatMap((page) => page.events) ?? [];
  const actors = new Set([
    ...(people.data?.map(({ username }) => username) ?? []),
    ...events.map(({ actor }) => actor),
    ...(filter.actor ? [filter.actor] : []),
  ]);

  return (
    <Page
      title={t("Audit log")}
      description={t("Who did what, and when. It never holds what anyone wrote.")}
      actions={
        <Button icon={Download} busy={exporting.isPending} onClick={() => exporting.mutate(filter)}>
          {t("Export CSV")}
        </Button>
      }
    >
      <div className="grid max-w-lg grid-cols-2 gap-2">
        <Select
          aria-label={t("Who")}
          value={filter.actor ?? ""}
          onChange={({ target }) => setFilter({ ...filter, actor: target.value || undefined })}
        >
          <option value="">{t("Anyone")}</option>
          {[...actors].map((actor) => (
            <option key={actor} value={actor}>
              {fullName(actor)}
            </option>
          ))}
        </Select>
        <Select
          aria-label={t("Action")}
          value={filter.action ?? ""}
          onChange={({ target }) => setFilter({ ...filter, action: target.value || undefined })}
        >
          <option value="">{t("Any action")}</option>
          <Options labels={ACTIONS} />
        </Select>
      </div>
      <Loaded query={list}>
        {() =>
          events.length > 0 ? (
            <Table
              label={t("Audit log")}
              columns={COLUMNS}
              rows={events}
              rowKey={({ seq }) => seq}
            />
          ) : (
            <Empty
              icon={ScrollText}
              title={t("Nothing fits these filters")}
              action={<Button onClick={() => setFilter({})}>{t("Clear filters")}</Button>}
            />
          )
        }
      </Loaded>
      <ShowMore list={list} />
    </Page>
  );
}
