"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Outputs, trpc } from "../lib/api";
import { formatBytes, formatCount, inUnits, plural } from "../lib/format";
import { Card, Page, Section } from "../ui/page";
import { Facts, Meter } from "../ui/stat";
import { Callout, Loaded } from "../ui/states";
import { Cleanup } from "./cleanup";

type Storage = Outputs["maintenance"]["storage"];

const formatDuration = (ms: number): string => plural(...inUnits(ms));

function Disk({ storage }: { storage: Storage }): ReactNode {
  const { totalBytes, maxDiskBytes, archiveCount } = storage;
  return (
    <Card className="space-y-4">
      <p className="text-sm text-soft">
        <span className="text-2xl font-semibold tracking-tight text-ink">
          {formatBytes(totalBytes)}
        </span>{" "}
        of {formatBytes(maxDiskBytes)}
      </p>
      <Meter share={totalBytes / maxDiskBytes} alarm={totalBytes >= maxDiskBytes} />
      <Facts
        facts={{
          Sessions: formatCount(storage.sessionCount),
          Database: formatBytes(storage.databaseBytes),
          "Write-ahead log": formatBytes(storage.logBytes),
          Workspaces: formatBytes(storage.workspaceBytes),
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
