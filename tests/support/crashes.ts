import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { textOf } from "../../server/core/messages";
import { type Installation, type Person, install } from "./installation";
import { compaction, isTurn, prose } from "./long-chat";
import type { ModelRequest } from "./scripted-model";

/** A kill falls a seeded few milliseconds after the work of one of these has begun. */
export const PHASES = ["turn", "tool", "compaction", "reset", "cleanup"] as const;

const SPREAD_MS = 40;
const MARK = /mark\d+x/;

export const seeded = (seed: number) => () => (seed = (seed * 48_271) % 2_147_483_647) / 2 ** 31;

/** Answers each marked message by its mark, after a tool call if it asks for one. */
export function answerMarks(request: ModelRequest) {
  if (!isTurn(request)) return undefined;
  const [mark] = MARK.exec(request.lastUserText) ?? ["nothing"];
  if (!request.lastUserText.includes("tool") || request.messages.at(-1).role === "tool") {
    return `Answer to ${mark}`;
  }
  return { toolCalls: [{ name: "write", arguments: { path: "notes.md", content: "Noted" } }] };
}

/** What is wrong with the store, given the marks of the messages that were acknowledged. */
export function faultsIn(file: string, acknowledged: string[]): string[] {
  const db = new Sqlite(file);
  const column = (sql: string) => db.prepare(sql).pluck().all();
  db.exec("INSERT INTO EntryIndex (EntryIndex) VALUES ('integrity-check')");
  const faults = [
    ...column("PRAGMA integrity_check").filter((line) => line !== "ok"),
    ...column("PRAGMA foreign_key_check").map((table) => `${table} has an orphan`),
    ...column("SELECT key FROM Run WHERE endedAt IS NULL").map((key) => `${key} has a run left`),
  ];
  const counts = new Map<string, number>();
  for (const json of column(`SELECT json FROM Entry JOIN Transcript USING (sessionId)
    WHERE type = 'message' AND key IS NOT NULL`)) {
    const { message } = JSON.parse(json);
    const id = `${message.role} ${MARK.exec(textOf(message))}`;
    counts.set(id, (counts.get(id) ?? 0) + 1);
  }
  db.close();
  for (const id of acknowledged.flatMap((mark) => [`user ${mark}`, `assistant ${mark}`])) {
    if (counts.get(id) !== 1) faults.push(`${id} is there ${counts.get(id) ?? 0} times`);
  }
  return faults;
}

/** Resolves when the thread has no turn running or waiting. */
async function idle(person: Person, key: string): Promise<void> {
  const feed = await person.watch("chat.events", { key });
  const { runId, queued } = await feed.until("snapshot");
  const last = queued.at(-1)?.runId ?? runId;
  if (last) await feed.until((event) => event.type === "run.ended" && event.runId === last);
  feed.close();
}

/** Cron sessions that are long overdue for removal, so that a cleanup has work to do. */
const addStale = (site: Installation, round: number) =>
  site.withStore(async ({ sessions }) => {
    for (let i = 0; i < 10; i++) {
      const key = `agent:main:cron:${round}-${i}`;
      await sessions.create({ key, agentId: "main", kind: "cron" }, Date.UTC(2020, 0));
    }
  });

/** Kills a busy gateway again and again. No message is ever sent twice. */
export async function crashRepeatedly(kills: number, seed: number) {
  const site = await install({ window: 16_000, config: compaction({ keepRecentTokens: 500 }) });
  const [admin, person] = site.people;
  const random = seeded(seed);
  const acknowledged: string[] = [];
  let [sent, inFlight] = [0, 0];
  site.model.script(answerMarks);

  async function send(key: string, text: string, wait = false) {
    const mark = `mark${sent++}x`;
    await person.api.chat.send.mutate({ key, message: `${mark} ${text}`, wait });
    acknowledged.push(mark);
  }

  try {
    let gateway = await site.start();
    const [key, ...others] = await Promise.all([1, 2, 3, 4].map(() => person.thread()));
    const begin = {
      turn: () => send(key, "Hi"),
      tool: () =>
        Promise.all([
          site.model.nextRequest(({ lastUserText }) => lastUserText.includes("tool, now")),
          send(key, "Use a tool, now"),
        ]),
      compaction() {
        const asked = site.model.nextRequest(({ isSummary }) => isSummary);
        return Promise.race([asked, person.api.sessions.compact.mutate({ key })]);
      },
      reset: () => void person.api.sessions.reset.mutate({ key }).catch(() => {}),
      cleanup: () => void admin.api.maintenance.cleanup.mutate({ enforce: true }).catch(() => {}),
    };

    for (let round = 0; round < kills; round++) {
      const phase = PHASES[round % PHASES.length];
      await send(key, prose(1000, round), true);
      await Promise.all(others.map((other, i) => send(other, i ? prose(600, round) : "A tool")));
      const racing = others.map((other) => send(other, "And another").catch(() => {}));
      await begin[phase]();
      await sleep(random() * SPREAD_MS);
      await gateway.stop("SIGKILL");
      await Promise.all(racing);

      inFlight += (await site.withStore(({ runs }) => runs.unfinished())).length;
      if (phase === "reset") await addStale(site, round);
      gateway = await site.start();
      for (const each of [key, ...others]) await idle(person, each);
    }
    await gateway.stop();
    const faults = faultsIn(site.state.database, acknowledged);
    const control = faultsIn(site.state.database, [`mark${sent}x`]);
    return { acknowledged: acknowledged.length, inFlight, faults, control };
  } finally {
    await site.remove();
  }
}
