"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Holds } from "../holds/holds";
import { type Outputs, trpc } from "../lib/api";
import { formatBytes, formatCount, plural } from "../lib/format";
import { Card, Page, Section } from "../ui/page";
import { Facts, Meter } from "../ui/stat";
import { Loaded } from "../ui/states";
import { Cleanup } from "./cleanup";
import { Rules } from "./rules";

type Storage = Outputs["maintenance"]["storage"];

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

export function Maintenance(): ReactNode {
  const storage = useQuery(trpc.maintenance.storage.queryOptions());
  return (
    <Page
      title="Maintenance"
      description="Tacet applies these rules every hour. Home, and whatever is running or on hold, always stays."
    >
      <Loaded query={storage}>
        {(data) => (
          <>
            <Section title="Storage">
              <Disk storage={data} />
            </Section>
            <Cleanup />
            <Rules settings={data.settings} />
            <Holds />
          </>
        )}
      </Loaded>
    </Page>
  );
}
