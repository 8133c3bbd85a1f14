import { Download, LoaderCircle, Paperclip, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { FileRef } from "@/server/core/files";
import { type Upload, cancelUpload, startUpload } from "../composer/files";
import { FILE_ICONS, describeFile } from "../files/describe";
import { t } from "../lib/i18n";
import { fromPage } from "../lib/page-sign-in";
import { Button, IconButton, buttonClass } from "../ui/button";
import { FilePicker } from "../ui/field";
import { List, ListItem } from "../ui/list";
import { Callout } from "../ui/states";
import type { FieldsProps } from "./draft";

// The gateway enforces it. Checking here spares the upload.
const MOST_FILES = 50;

interface ItemProps {
  name: string;
  /** Missing while it is being read. */
  file?: FileRef;
  /** Of a file that is saved. */
  agentId?: string;
  onRemove?: () => void;
}

export function FileItem({ name, file, agentId, onRemove }: ItemProps): ReactNode {
  const Icon = file && FILE_ICONS[file.kind];
  const actions = (
    <>
      {agentId && file && (
        <a
          download
          href={fromPage(`/api/files?agent=${agentId}&id=${file.id}`)}
          aria-label={t("Download {name}", { name })}
          className={buttonClass({ variant: "ghost", size: "icon" })}
        >
          <Download />
        </a>
      )}
      {onRemove && <IconButton label={t("Remove {name}", { name })} icon={X} onClick={onRemove} />}
    </>
  );
  return (
    <ListItem
      lead={Icon ? <Icon /> : <LoaderCircle className="animate-spin" />}
      title={name}
      actions={actions}
    >
      {file ? describeFile(file) : t("Reading…")}
    </ListItem>
  );
}

export function FileFields({
  agent,
  draft: { files, uploads },
  set,
  latest,
}: FieldsProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [problems, setProblems] = useState<string[]>([]);
  const report = ({ message }: Error): void => setProblems((others) => [...others, message]);

  /** Without an upload to take out, it only draws the list again. */
  function refresh(dropped?: Upload): void {
    const now = latest()?.uploads;
    if (now) set({ uploads: now.filter((each) => each !== dropped) });
  }

  function add(source: File): void {
    const now = latest() ?? { files, uploads };
    // A file of the same name is a newer version.
    const kept = now.files.filter(({ name }) => name !== source.name);
    const others = now.uploads.filter((each) => each.source.name !== source.name);
    if (kept.length + others.length >= MOST_FILES) {
      throw new Error(
        t("An agent can have {mostFiles} files, so {name} was not added.", {
          mostFiles: MOST_FILES,
          name: source.name,
        }),
      );
    }
    const upload = startUpload(source, 0);
    set({ files: kept, uploads: [...others, upload] });
    upload.ready.then(
      () => refresh(),
      (error: Error) => {
        if (!upload.abort.signal.aborted) report(error);
        refresh(upload);
      },
    );
  }

  function addAll(sources: File[]): void {
    setProblems([]);
    for (const source of sources) {
      try {
        add(source);
      } catch (error) {
        report(error as Error);
      }
    }
  }

  return (
    <>
      {files.length + uploads.length > 0 && (
        <List label={t("Files")}>
          {files.map((file) => (
            <FileItem
              key={file.id}
              name={file.name}
              file={file}
              agentId={agent?.id}
              onRemove={() => set({ files: files.filter((each) => each !== file) })}
            />
          ))}
          {uploads.map((upload) => (
            <FileItem
              key={upload.id}
              name={upload.source.name}
              file={upload.file}
              onRemove={() => (cancelUpload(upload), refresh(upload))}
            />
          ))}
        </List>
      )}
      {problems.length > 0 && <Callout tone="danger">{problems.join(" ")}</Callout>}
      <FilePicker ref={input} multiple onChoose={addAll} />
      <Button icon={Paperclip} onClick={() => input.current?.click()}>
        {t("Add files")}
      </Button>
    </>
  );
}
