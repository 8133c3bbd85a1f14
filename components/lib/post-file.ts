import { reach } from "./api";
import { t } from "./i18n";

/** A folder, or a file that has changed since it was chosen, would fail as the network does. */
export const readPart = (file: File, start: number, end: number): Promise<ArrayBuffer> =>
  file
    .slice(start, end)
    .arrayBuffer()
    .catch(() =>
      Promise.reject(new Error(t("{name} cannot be read. Choose it again.", { name: file.name }))),
    );

interface Post {
  body: BodyInit;
  headers?: Record<string, string>;
  signal: AbortSignal;
}

/** Sends a file, or a part of it. Rejects with the gateway's reason. */
export async function postFile<T>(url: string, { name }: File, post: Post): Promise<T> {
  const headers = { "x-file-name": encodeURIComponent(name.toWellFormed()), ...post.headers };
  const response = await reach(url, { ...post, method: "POST", headers });
  if (response.ok) return (await response.json()) as T;
  throw new Error(((await response.json()) as { error: Error }).error.message);
}
