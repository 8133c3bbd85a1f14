import type { FileRef } from "@/server/core/files";
import { client, codeOf } from "../lib/api";
import { t } from "../lib/i18n";
import { postFile, readPart } from "../lib/post-file";

/** A file in a draft. The gateway reads it at once, and holds it in memory until it is sent. */
export interface Upload {
  /** Tells it from the others in this page. */
  id: number;
  /** Kept so that it can be uploaded again, should the gateway have let go of it. */
  source: File;
  ready: Promise<FileRef>;
  /** What `ready` gave. */
  file?: FileRef;
  abort: AbortController;
}

// The gateway enforces both. Checking here spares the upload.
const MOST_BYTES = 30 * 1024 * 1024;
const MOST_FILES = 10;

let count = 0;

async function post(source: File, signal: AbortSignal): Promise<FileRef> {
  await readPart(source, 0, 1);
  return postFile("/api/files", source, { body: source, signal });
}

/** Throws, with what to do instead, if the file cannot join those already attached. */
export function startUpload(source: File, attached: number): Upload {
  const { name, size } = source;
  if (size > MOST_BYTES) {
    throw new Error(t("{name} is over the limit of 30 MB. Attach a smaller file.", { name }));
  }
  if (attached >= MOST_FILES) {
    throw new Error(
      t("A message holds {mostFiles} files. Send {name} with the next one.", {
        mostFiles: MOST_FILES,
        name,
      }),
    );
  }
  const abort = new AbortController();
  const ready = post(source, abort.signal).then((file) => (upload.file = file));
  const upload: Upload = { id: count++, source, abort, ready };
  return upload;
}

function uploadAgain(upload: Upload): void {
  const { source, abort, ready } = upload;
  // If this fails too, the old id stays, and the next send tries again.
  upload.ready = post(source, abort.signal).then(
    (file) => (upload.file = file),
    () => ready,
  );
}

/** Waits for the uploads. If they have expired, or a restart has lost them, they go up once more. */
export function withUploads<T>(uploads: Upload[], send: (ids: string[]) => Promise<T>): Promise<T> {
  const attempt = async (): Promise<T> =>
    send((await Promise.all(uploads.map(({ ready }) => ready))).map(({ id }) => id));
  return attempt().catch((error: unknown) => {
    if (uploads.length === 0 || codeOf(error) !== "NOT_FOUND") throw error;
    uploads.forEach(uploadAgain);
    return attempt();
  });
}

export function cancelUpload({ abort, file }: Upload): void {
  abort.abort();
  // If this fails, the upload expires by itself.
  if (file) client.files.discard.mutate({ id: file.id }).catch(() => {});
}
