"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Outputs, trpc } from "../lib/api";
import { formatBytes, formatCount, plural } from "../lib/format";
import { Card, Page, Section } from "../ui/page";
import { Callout, Loaded } from "../ui/states";
import { Cleanup } from "./cleanup";

type Storage = Outputs["maintenance"]["storage"];

const UNITS = { day: 86_400_000, hour: 3_600_000, minute: 60_000 };

function formatDuration(ms: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, size]) => ms % size === 0) ?? [
    "second",
    1000,
  ];
  return plural(ms / size, unit);
}

function Facts({ facts }: { facts: Record<string, string> }): ReactNode {
  return (
    <dl className="grid grid-cols-2 gap-4 sm:grid-cols-4">
      {Object.entries(facts).map(([name, value]) => (
        <div key={name}>
          <dt className="text-xs text-soft">{name}</dt>
          <dd className="mt-0.5 text-sm font-medium tabular-nums">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Disk({ storage }: { storage: Storage }): ReactNode {
  const { totalBytes, maxDiskBytes, archiveCount } = storage;
  const share = Math.min(1, totalBytes / maxDiskBytes);
  return (
    <Card className="space-y-4">
      <p className="text-sm text-soft">
        <span className="text-2xl font-semibold tracking-tight text-ink">
          {formatBytes(totalBytes)}
        </span>{" "}
        of {formatBytes(maxDiskBytes)}
      </p>
      <div aria-hidden className="h-2 overflow-hidden rounded-full bg-wash">
        <div
          className={`h-full min-w-2 rounded-full ${share < 1 ? "bg-accent" : "bg-warning"}`}
          style={{ width: `${share * 100}%` }}
        />
      </div>
      <Facts
        facts={{
          Sessions: formatCount(storage.sessionCount),
          Database: formatBytes(storage.databaseBytes),
          "Write-ahead log": formatBytes(storage.logBytes),
          Archives: archiveCount
            ? `${formatBytes(storage.archiveBytes)} in ${plural(archiveCount, "file")}`
            : "None",
        }}
      />
    </Card>
  );
}

function Rules({ settings }: Pick<Storage, "settings">): ReactNode {
  const { mode, pruneAfter, maxEntries, conversations, resetArchiveRetention } = settings;
  return (
    <Section title="Rules" description="Set under session.maintenance in tacet.json.">
      {mode === "warn" && (
        <Callout tone="warning">
          The mode is “warn”, so nothing is removed unless you run a cleanup.
        </Callout>
      )}
      <Card>
        <Facts
          facts={{
            "Background sessions": `Expire after ${formatDuration(pruneAfter)}`,
            "Cap for each agent": plural(maxEntries, "expirable session"),
            "Threads and DMs": conversations === "keep" ? "Kept" : "Expire too",
            "Archive files": resetArchiveRetention
              ? `Expire after ${formatDuration(resetArchiveRetention)}`
              : "Kept while there is room",
          }}
        />
      </Card>
    </Section>
  );
}

export function Maintenance(): ReactNode {
  const storage = useQuery(trpc.maintenance.storage.queryOptions());
  return (
    <Page
      title="Maintenance"
      description="Tacet tidies up every hour. Home, groups, and pinned, archived or running sessions always stay."
    >
      <Loaded query={storage}>
        {(data) => (
          <>
            <Section title="Storage">
              <Disk storage={data} />
            </Section>
            <Rules settings={data.settings} />
            <Cleanup onDone={() => void storage.refetch()} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
