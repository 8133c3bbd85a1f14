"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import { Paperclip } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { FILE_ICONS, describeFile } from "../files/describe";
import { DownloadLink, FileDialog } from "../files/file-dialog";
import { type Outputs, trpc } from "../lib/api";
import { formatTime } from "../lib/format";
import { rich, t } from "../lib/i18n";
import { threadPath } from "../lib/sessions";
import { List, ListItem } from "../ui/list";
import { Page } from "../ui/page";
import { Empty, Loaded, ShowMore } from "../ui/states";

type Row = Outputs["files"]["list"]["files"][number];

function FileRow({ row: { key, label, file, createdAt } }: { row: Row }): ReactNode {
  const [open, setOpen] = useState(false);
  const Icon = FILE_ICONS[file.kind];
  return (
    <ListItem
      lead={<Icon />}
      title={
        <button className="text-left hover:underline" onClick={() => setOpen(true)}>
          {file.name}
        </button>
      }
      actions={<DownloadLink sessionKey={key} file={file} />}
    >
      {rich("{file} · {time} · in {label}", {
        file: describeFile(file),
        time: formatTime(createdAt),
        label: (
          <Link href={threadPath(key)} className="underline">
            {label ?? t("an untitled thread")}
          </Link>
        ),
      })}
      {open && <FileDialog sessionKey={key} file={file} onClose={() => setOpen(false)} />}
    </ListItem>
  );
}

export function Files(): ReactNode {
  const list = useInfiniteQuery(
    trpc.files.list.infiniteQueryOptions(
      {},
      { getNextPageParam: (page) => page.nextCursor, staleTime: 0 },
    ),
  );
  const rows = list.data?.pages.flatMap((page) => page.files) ?? [];
  return (
    <Page
      title={t("Files")}
      description={t(
        "What was attached or made in your threads, except incognito ones. A file goes when the last thread that holds it is deleted for good.",
      )}
    >
      <Loaded query={list}>
        {() =>
          rows.length === 0 ? (
            <Empty icon={Paperclip} title={t("No files yet")}>
              {t("Attach a document or a photo to a message, or ask the agent to write a file.")}
            </Empty>
          ) : (
            <List label={t("Files")}>
              {rows.map((row) => (
                <FileRow key={row.file.id} row={row} />
              ))}
            </List>
          )
        }
      </Loaded>
      <ShowMore list={list} />
    </Page>
  );
}
