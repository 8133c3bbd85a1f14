import { useMutation } from "@tanstack/react-query";
import { Check, Trash, Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { showError } from "../lib/api";
import { t } from "../lib/i18n";
import { titleOf } from "../lib/sessions";
import { reportBatch } from "../threads/batch";
import { MOST_SELECTED, mayDelete } from "../threads/selection";
import { DeleteMany } from "../threads/selection-bar";
import { Button } from "../ui/button";
import { type Column, Table } from "../ui/table";
import { COLUMNS, type ListedRow } from "./columns";
import { isReviewed } from "./flags";
import { markReviewed } from "./mark";

const CHECKBOX = "relative z-1 block size-4 accent-accent";

function Actions({ selected, onDone }: { selected: ListedRow[]; onDone: () => void }): ReactNode {
  const [deleting, setDeleting] = useState(false);
  const deletable = selected.filter(mayDelete);
  const reopens = selected.every(({ review }) => review && isReviewed(review));
  const mark = useMutation({
    async mutationFn() {
      const seen = selected.map(({ key, review }) => ({ key, through: review?.latestFlag }));
      const undo = reopens ? undefined : async () => [await markReviewed(seen, false)];
      reportBatch(await markReviewed(seen, !reopens), reopens ? "reopened" : "reviewed", undo);
      onDone();
    },
    onError: showError,
  });
  return (
    <>
      <Button
        size="sm"
        icon={reopens ? Undo2 : Check}
        busy={mark.isPending}
        onClick={() => mark.mutate()}
      >
        {reopens ? t("Reopen") : t("Mark reviewed")}
      </Button>
      <Button
        size="sm"
        variant="danger"
        icon={Trash}
        disabled={deletable.length === 0}
        onClick={() => setDeleting(true)}
      >
        {t("Delete")}
      </Button>
      {deleting && (
        <DeleteMany
          sessions={deletable}
          spared={selected.length - deletable.length}
          onDone={onDone}
          onClose={() => setDeleting(false)}
        />
      )}
    </>
  );
}

/** Only rows that are on screen count as selected, so a change of filter hides none that is acted on. */
export function SessionTable({ rows }: { rows: ListedRow[] }): ReactNode {
  const [keys, setKeys] = useState<string[]>([]);
  const selected = rows.filter(({ key }) => keys.includes(key));
  const all = rows.slice(0, MOST_SELECTED).map(({ key }) => key);
  const choice: Column<ListedRow> = {
    header: t("Select"),
    className: "w-0 pr-0! [th&]:text-[0px]",
    cell: (row) => (
      <input
        type="checkbox"
        aria-label={t("Select {row}", { row: titleOf(row) })}
        checked={keys.includes(row.key)}
        disabled={selected.length >= MOST_SELECTED && !keys.includes(row.key)}
        onChange={({ target }) =>
          setKeys(target.checked ? [...keys, row.key] : keys.filter((key) => key !== row.key))
        }
        className={CHECKBOX}
      />
    ),
  };
  return (
    <div className="space-y-2">
      <div
        role="group"
        aria-label={t("Selected sessions")}
        className="flex min-h-7 items-center gap-2 pl-4.25"
      >
        <label className="flex flex-1 items-center gap-3 text-sm whitespace-nowrap text-soft">
          <input
            type="checkbox"
            checked={selected.length > 0}
            onChange={({ target }) => setKeys(target.checked ? all : [])}
            className={CHECKBOX}
          />
          {selected.length > 0
            ? t("{count} selected", { count: selected.length })
            : t("Select all")}
        </label>
        {selected.length > 0 && <Actions selected={selected} onDone={() => setKeys([])} />}
      </div>
      <Table
        label={t("Sessions")}
        columns={[choice, ...COLUMNS]}
        rows={rows}
        rowKey={(row) => row.key}
      />
    </div>
  );
}
