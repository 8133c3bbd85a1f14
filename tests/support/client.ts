import { EventEmitter, once } from "node:events";
import readline from "node:readline";
import { Readable } from "node:stream";
import { createTRPCClient, httpLink } from "@trpc/client";
import type { AppRouter } from "../../server/trpc/router";

/** The data of a subscription's events. Its failure and its end arrive as `error` and `closed`. */
async function subscribe(url: string, headers: HeadersInit) {
  const abort = new AbortController();
  const response = await fetch(url, { headers, signal: abort.signal });
  const events = [];
  const arrivals = new EventEmitter();
  const add = (event) => void (events.push(event) && arrivals.emit("event"));

  let name = "";
  const input = Readable.fromWeb(response.body);
  readline
    .createInterface({ input })
    .on("line", (line) => {
      if (line === "") name = "";
      if (line.startsWith("event: ")) name = line.slice(7);
      if (!line.startsWith("data: ")) return;
      if (name === "") add(JSON.parse(line.slice(6)));
      if (name === "serialized-error") add({ type: "error", ...JSON.parse(line.slice(6)).data });
    })
    .on("error", () => add({ type: "closed" }))
    .on("close", () => add({ type: "closed" }));

  /** The first event, past or to come, of a type or that passes a test. */
  async function until(wanted: string | ((event) => boolean)) {
    const test = typeof wanted === "string" ? (event) => event.type === wanted : wanted;
    while (!events.some(test)) await once(arrivals, "event");
    return events.find(test);
  }
  await until((event) => ["snapshot", "ready", "error", "closed"].includes(event.type));
  return { events, until, close: () => abort.abort() };
}

/** A client of the gateway's API, over HTTP. `url` is asked each time, so it outlives a restart. */
export function connect(url: () => string, headers: Record<string, string> = {}) {
  const api = createTRPCClient<AppRouter>({
    links: [
      httpLink({
        url: "/api/trpc",
        methodOverride: "POST",
        headers,
        fetch: (path, init) => fetch(url() + path, init),
      }),
    ],
  });
  const watch = (path: string, input: object = {}) =>
    subscribe(
      `${url()}/api/trpc/${path}?input=${encodeURIComponent(JSON.stringify(input))}`,
      headers,
    );

  return {
    api,
    headers,
    watch,
    /** Starts a thread and returns its key. */
    thread: async (input = {}) => (await api.sessions.create.mutate(input)).key,
    /** Sends a message and waits for its result. */
    say: (key: string, message: string) => api.chat.send.mutate({ key, message, wait: true }),
    /** Sends a file ahead of its message, as the composer does. */
    async upload({ name, buffer }) {
      const response = await fetch(`${url()}/api/files`, {
        method: "POST",
        headers: { ...headers, "x-file-name": encodeURIComponent(name) },
        body: buffer,
      });
      const answer = await response.json();
      if (!response.ok) throw new Error(answer.error.message);
      return answer;
    },
    row: (key: string) => api.sessions.get.query({ key }),
    /** The whole current transcript. */
    async entries(key: string) {
      const entries = [];
      let cursor = null;
      do {
        const page = await api.chat.history.query({ key, limit: 200, cursor });
        entries.unshift(...page.entries);
        cursor = page.nextCursor;
      } while (cursor);
      return entries;
    },
  };
}

export type Client = ReturnType<typeof connect>;
