import type { Worded } from "@/server/core/phrase";
import type { ImportStatus } from "@/server/import/own-imports";
import { client, queryClient, trpc } from "../lib/api";
import { postFile, readPart } from "../lib/post-file";
import { createUnsaved } from "../lib/unsaved";

/** Small enough for any proxy that lets a message's files through, and for a slow line. */
const PIECE_BYTES = 4 * 1024 * 1024;

/** The upload that this window is making. It goes on while other screens are open. */
export const uploading = createUnsaved<AbortController>();

async function post(
  file: File,
  at: number,
  id: string,
  signal: AbortSignal,
): Promise<Worded<ImportStatus>> {
  const body = await readPart(file, at, at + PIECE_BYTES);
  const last = Math.max(0, at + body.byteLength - 1);
  const headers = { "content-range": `bytes ${at}-${last}/${file.size}` };
  return postFile(id ? `/api/imports?id=${id}` : "/api/imports", file, { body, headers, signal });
}

/** Resolves once the gateway has the whole file, or the upload has been stopped. */
export async function uploadExport(file: File): Promise<void> {
  const abort = new AbortController();
  uploading.set("export", abort);
  let status: Worded<ImportStatus> | undefined;
  try {
    while (!status || status.state === "uploading") {
      status = await post(file, status?.done ?? 0, status?.id ?? "", abort.signal);
      queryClient.setQueryData(trpc.imports.status.queryKey(), status);
    }
  } catch (error) {
    if (abort.signal.aborted) return;
    // If this fails too, the gateway gives the upload up by itself.
    if (status) await client.imports.stop.mutate().catch(() => {});
    throw error;
  } finally {
    uploading.set("export", undefined);
    void queryClient.invalidateQueries(trpc.imports.pathFilter());
  }
}

export async function stopImport(): Promise<void> {
  const stopped = client.imports.stop.mutate();
  await stopped.finally(() => uploading.all().export?.abort());
  await queryClient.invalidateQueries(trpc.imports.pathFilter());
}
