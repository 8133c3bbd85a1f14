"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Upload } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { Worded } from "@/server/core/phrase";
import type { ImportStatus } from "@/server/import/own-imports";
import { useFileDrop } from "../composer/use-file-drop";
import { showError, trpc } from "../lib/api";
import { formatPercent } from "../lib/format";
import { t } from "../lib/i18n";
import { useUnsaved } from "../lib/unsaved";
import { useMe } from "../shell/me";
import { Button } from "../ui/button";
import { FilePicker } from "../ui/field";
import { List, ListItem } from "../ui/list";
import { Card, Page, Section } from "../ui/page";
import { percentOf } from "../ui/ring";
import { Meter } from "../ui/stat";
import { Callout, Loaded } from "../ui/states";
import { ImportReport } from "./import-report";
import { stopImport, uploadExport, uploading } from "./import-upload";
import { OwnRetention } from "./own-retention";

const POLL_MS = 1000;

const SOURCES = {
  ChatGPT: t("The zip that Settings → Data controls → Export data sends you."),
  Claude: t(
    "The zip that Settings → Privacy → Export data sends you. If you get a list of downloads, take the zips whose names begin with “conversations”.",
  ),
  "Open WebUI": t("The JSON file of all your chats, or of a single one."),
  LibreChat: t("A conversation exported as JSON, or a zip of several."),
  Tacet: t("The zip from Settings → Privacy → Download my data, or a thread exported as JSONL."),
};

const isOpen = (status?: Worded<ImportStatus> | null): boolean =>
  ["uploading", "waiting", "importing"].includes(status?.state ?? "");

function Progress({
  status: { state, name, done, total },
}: {
  status: Worded<ImportStatus>;
}): ReactNode {
  const stop = useMutation({ mutationFn: stopImport, onError: showError });
  const percent = state === "waiting" ? 0 : percentOf(done, total || 1);
  const [title, hint] =
    state === "uploading"
      ? [t("Uploading {name}", { name }), t("Keep the window open that it is sent from.")]
      : state === "waiting"
        ? [
            t("{name} is waiting for its turn", { name }),
            t("It starts by itself. You can close this page."),
          ]
        : [
            t("Importing {name}", { name }),
            t("Threads appear as they are read. You can close this page."),
          ];
  return (
    <Card className="flex items-center gap-4 text-sm">
      <div className="min-w-0 flex-1">
        <p className="flex justify-between gap-3 font-medium">
          <span className="wrap-anywhere">{title}</span>
          <span className="tabular-nums">{formatPercent(percent)}</span>
        </p>
        <div role="progressbar" aria-label={title} aria-valuenow={percent}>
          <Meter share={percent / 100} />
        </div>
        <p className="mt-2 text-soft">{hint}</p>
      </div>
      <Button busy={stop.isPending} onClick={() => stop.mutate()}>
        {t("Stop")}
      </Button>
    </Card>
  );
}

function Outcome({
  status: { state, name, summary, error },
}: {
  status: Worded<ImportStatus>;
}): ReactNode {
  if (state === "stopped") {
    return (
      <Callout>
        {t("The import of {name} was stopped. Choose it again to get what is still missing.", {
          name,
        })}
      </Callout>
    );
  }
  if (!summary) {
    return (
      <Callout tone="danger">
        <p className="font-medium">{t("The import of {name} failed.", { name })}</p>
        {error}
      </Callout>
    );
  }
  const { foundNothing, problemCount, created, entries, memoryFiles, agents } = summary;
  const isNew = created + entries + memoryFiles + agents > 0;
  return (
    <>
      {foundNothing ? (
        <Callout tone="danger">
          {t("Nothing was imported from {name}, as it holds no conversation that can be read.", {
            name,
          })}
        </Callout>
      ) : problemCount > 0 ? (
        <Callout tone="warning">
          {t("{name} was imported, with the problems below.", { name })}
        </Callout>
      ) : (
        <Callout tone={isNew ? "success" : "info"}>
          {isNew ? t("{name} was imported.", { name }) : t("{name} holds nothing new.", { name })}
        </Callout>
      )}
      <ImportReport summary={summary} />
    </>
  );
}

export function Import(): ReactNode {
  const { canWrite } = useMe();
  const picker = useRef<HTMLInputElement>(null);
  const isSending = useUnsaved(uploading).export !== undefined;
  const status = useQuery(
    trpc.imports.status.queryOptions(undefined, {
      staleTime: 0,
      refetchInterval: ({ state }) => (isSending || isOpen(state.data)) && POLL_MS,
    }),
  );
  // The gateway keeps a status in memory, so one that vanishes was cut off by a restart.
  const [wasOpen, setWasOpen] = useState(false);
  if (status.data && isOpen(status.data) !== wasOpen) setWasOpen(!wasOpen);

  const upload = useMutation({ mutationFn: uploadExport, onError: showError });
  const isBusy = isSending || isOpen(status.data);
  function choose([file, second]: File[]): void {
    if (!file || !canWrite) return;
    if (isBusy || second) showError({ message: t("Import one file at a time.") });
    else upload.mutate(file);
  }
  const isDragging = useFileDrop(choose);

  return (
    <Page
      title={t("Import")}
      description={t(
        "Bring your conversations from another product, with their titles, times, versions and files. They become private threads of yours, stored like any other. Importing a file again adds only what is new.",
      )}
      actions={
        canWrite && (
          <Button
            variant="primary"
            icon={Upload}
            busy={isBusy}
            onClick={() => picker.current?.click()}
          >
            {isDragging ? t("Drop the file to import it") : t("Choose a file")}
          </Button>
        )
      }
    >
      <FilePicker ref={picker} onChoose={choose} />
      {!canWrite && <Callout>{t("A viewer has no threads to import into. Ask an admin.")}</Callout>}
      <Loaded query={status}>
        {(latest) =>
          latest ? (
            isOpen(latest) ? (
              <Progress status={latest} />
            ) : (
              !isSending && <Outcome status={latest} />
            )
          ) : (
            wasOpen && (
              <Callout tone="warning">
                {t(
                  "The gateway restarted during the import. Choose the file again to get the rest.",
                )}
              </Callout>
            )
          )
        }
      </Loaded>
      <OwnRetention />
      <Section
        title={t("Which file to choose")}
        description={t("Take it as you downloaded it, up to 5 GB.")}
      >
        <List label={t("Products")}>
          {Object.entries(SOURCES).map(([product, file]) => (
            <ListItem key={product} title={product}>
              {file}
            </ListItem>
          ))}
        </List>
      </Section>
    </Page>
  );
}
