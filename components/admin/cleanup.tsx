import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type Outputs, client } from "../lib/api";
import { formatCount, plural } from "../lib/format";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { Switch } from "../ui/field";
import { Section } from "../ui/page";
import { Callout } from "../ui/states";
import { type Column, Table } from "../ui/table";

type Report = Outputs["maintenance"]["cleanup"];
type Item = { what: string; reason: string };

const SHOWN = 100;

const REASONS: Record<Report["actions"][number]["action"], string> = {
  "retire-dm-scope": "Left-over direct chat",
  "prune-model-run": "Old connection test",
  "prune-stale": "Expired",
  "cap-overflow": "Over the cap",
  "evict-budget": "Over the disk budget",
};

const COLUMNS: Column<Item>[] = [
  {
    header: "Session or file",
    cell: ({ what }) => <span className="font-mono text-xs wrap-anywhere">{what}</span>,
  },
  { header: "Why", cell: ({ reason }) => <Badge>{reason}</Badge>, className: "text-right" },
];

const itemsOf = ({ actions, expiredFiles }: Report): Item[] => [
  ...actions.map(({ key, action }) => ({ what: key, reason: REASONS[action] })),
  ...expiredFiles.map((what) => ({ what, reason: "Old file" })),
];

function amountOf(report: Report): string {
  const sessions = report.beforeCount - report.afterCount;
  const others = itemsOf(report).length - sessions;
  const parts = [
    sessions > 0 && plural(sessions, "session"),
    others > 0 && plural(others, "old transcript"),
  ];
  return parts.filter(Boolean).join(" and ") || "nothing";
}

function Result({ report }: { report: Report }): ReactNode {
  const items = itemsOf(report);
  return (
    <>
      <Callout tone={report.dryRun ? "info" : "success"}>
        {report.dryRun ? "A cleanup would remove" : "Removed"} {amountOf(report)}, leaving{" "}
        {formatCount(report.afterCount)} of {plural(report.beforeCount, "session")} (
        {formatCount(report.protectedCount)} protected, {formatCount(report.expirableCount)}{" "}
        expirable).
      </Callout>
      {report.warnings.map((warning) => (
        <Callout key={warning} tone="warning">
          {warning}
        </Callout>
      ))}
      {items.length > 0 && (
        <Table
          label="Removals"
          columns={COLUMNS}
          rows={items.slice(0, SHOWN).map((item, index) => ({ ...item, index }))}
          rowKey={({ index }) => index}
        />
      )}
      {items.length > SHOWN && (
        <p className="text-sm text-soft">And {formatCount(items.length - SHOWN)} more.</p>
      )}
    </>
  );
}

/** A cleanup can be run only from its preview. */
export function Cleanup({ onDone }: { onDone: () => void }): ReactNode {
  const [fixDmScope, setFixDmScope] = useState(false);
  const [report, setReport] = useState<Report | null>(null);
  const [confirming, setConfirming] = useState(false);
  const cleanup = (dryRun: boolean): Promise<Report> =>
    client.maintenance.cleanup.mutate({ dryRun, fixDmScope, enforce: true });

  const preview = useMutation({ mutationFn: () => cleanup(true), onSuccess: setReport });
  const run = useMutation({
    mutationFn: () => cleanup(false),
    onSuccess(done) {
      setReport(done);
      setConfirming(false);
    },
    onSettled: onDone,
  });
  const canRun = report?.dryRun === true && itemsOf(report).length > 0;

  return (
    <Section
      title="Cleanup"
      description="A removed session's transcript is first saved as an archive file."
      actions={
        <>
          <Button busy={preview.isPending} onClick={() => preview.mutate()}>
            Preview
          </Button>
          <Button variant="primary" disabled={!canRun} onClick={() => setConfirming(true)}>
            Run cleanup
          </Button>
        </>
      }
    >
      <Switch
        checked={fixDmScope}
        disabled={preview.isPending}
        onChange={(checked) => {
          setFixDmScope(checked);
          setReport(null);
        }}
      >
        Retire direct chats of an earlier DM scope
      </Switch>
      {preview.error && <Callout tone="danger">{preview.error.message}</Callout>}
      {report && <Result report={report} />}
      {confirming && report && (
        <FormDialog
          title={`Remove ${amountOf(report)}?`}
          description="Sessions are saved as archive files. Old files and evicted transcripts are gone for good."
          action="Remove"
          danger
          state={run}
          onSubmit={() => run.mutate()}
          onClose={() => setConfirming(false)}
        />
      )}
    </Section>
  );
}
