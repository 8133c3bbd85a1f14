import { useInfiniteQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import type { FileRef } from "@/server/core/files";
import { trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { buttonClass } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Loaded, ShowMore } from "../ui/states";
import { describeFile, fileUrl, isPicture } from "./describe";

export interface FileProps {
  sessionKey: string;
  file: FileRef;
}

export const FILE_TEXT = "rounded-xl bg-panel p-4 text-xs/5 wrap-anywhere whitespace-pre-wrap";

export function DownloadLink({ sessionKey, file }: FileProps): ReactNode {
  return (
    <a
      download
      href={fileUrl(sessionKey, file.id)}
      aria-label={t("Download {name}", { name: file.name })}
      title={t("Download")}
      className={buttonClass({ variant: "ghost", size: "icon" })}
    >
      <Download />
    </a>
  );
}

/** What the agent reads of a file. It is shown as text, so nothing in it can run. */
function FileText({ sessionKey, file }: FileProps): ReactNode {
  const text = useInfiniteQuery(
    trpc.files.text.infiniteQueryOptions(
      { key: sessionKey, id: file.id },
      { getNextPageParam: (page) => page.nextCursor, staleTime: Infinity, gcTime: 0 },
    ),
  );
  return (
    <Loaded query={text}>
      {({ pages }) => (
        <>
          <pre dir="auto" className={FILE_TEXT}>
            {pages.map((page) => page.text).join("") || t("There is no text to show. Download it.")}
          </pre>
          <ShowMore list={text} label={t("Show more")} />
        </>
      )}
    </Loaded>
  );
}

export function FileDialog({ onClose, ...props }: FileProps & { onClose: () => void }): ReactNode {
  const { sessionKey, file } = props;
  const url = fileUrl(sessionKey, file.id);
  const description = (
    <span className="flex items-center justify-between gap-3">
      {describeFile(file)}
      <a download href={url} className={buttonClass({ size: "sm" })}>
        <Download />
        {t("Download")}
      </a>
    </span>
  );
  return (
    <Dialog wide title={file.name} description={description} onClose={onClose}>
      {isPicture(file) ? (
        <img src={url} alt={file.name} className="mx-auto rounded-lg bg-white" />
      ) : (
        <FileText {...props} />
      )}
    </Dialog>
  );
}
