import fs from "node:fs";
import { Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import { setImmediate as yieldToOthers } from "node:timers/promises";
import { omit, pick } from "es-toolkit";
import { requireAccountAccess, requirePersonal } from "../access/account";
import type { UsageMeter } from "../access/usage";
import { listedFor, visibleTo } from "../access/visibility";
import type { State } from "../config/state";
import type { Actor } from "../core/actor";
import type { Clock } from "../core/clock";
import type { Entry } from "../core/entries";
import { GatewayError } from "../core/errors";
import { isIncognito } from "../core/keys";
import { LIMITS } from "../core/limits";
import { typedTextOf } from "../core/messages";
import { phrase } from "../core/phrase";
import { filesIn } from "../files/blocks";
import { grantedWorkspace, personWorkspace } from "../memory/workspaces";
import type { Audit, Visit } from "../people/audit";
import type { SignIns } from "../people/sign-ins";
import type { Tokens } from "../people/tokens";
import type { DurableStore } from "../store/stores";
import {
  type Part,
  archiveParts,
  jsonPart,
  safeName,
  sessionParts,
  workspaceParts,
} from "./own-files";

const README = `Your data in Tacet

account.json     Your account, settings, ratings, usage, and what others did with your threads
threads/         A folder for each of your sessions, also those in the bin: every transcript as
                 Markdown and as JSONL with all its versions, and the files
elsewhere.jsonl  What you wrote in threads that others share with you
memory/          Your memory and files with each agent
agents/          The agents that you made
archives/        Transcripts that a reset or a deletion left

Times in JSON are milliseconds since 1970. Incognito threads are not here, and neither is any
password, token or other secret.
`;

interface Dependencies {
  state: State;
  clock: Clock;
  tables: DurableStore;
  usage: UsageMeter;
  audit: Audit;
  tokens: Tokens;
  signIns: SignIns;
}

/** All that is one person's, as an archive. It is made as it is sent, and never lies on disk. */
export class OwnData {
  private readonly downloading = new Set<string>();

  constructor(private readonly deps: Dependencies) {}

  async open(actor: Actor): Promise<{ filename: string; zip: Readable }> {
    const { clock, audit } = this.deps;
    requireAccountAccess(actor);
    const id = requirePersonal(actor);
    const { makeZip } = await import("client-zip");
    await audit.record(actor, "user.export", actor.name);
    if (this.downloading.has(id)) {
      throw new GatewayError(
        "too_many",
        phrase("Your data is being downloaded already. Wait for that."),
      );
    }
    this.downloading.add(id);
    const zip = Readable.fromWeb(makeZip(this.parts(actor, id)) as ReadableStream);
    zip.once("close", () => this.downloading.delete(id));
    return { filename: `tacet-${new Date(clock.now()).toISOString().slice(0, 10)}.zip`, zip };
  }

  private async *parts(actor: Actor, id: string): AsyncGenerator<Part> {
    const { state, tables } = this.deps;
    yield { name: "README.txt", input: README };
    yield jsonPart("account.json", await this.account(actor, id));
    for (const [at, key] of (await tables.sessions.keysOwnedBy(id)).entries()) {
      await yieldToOthers();
      const host = await tables.sessions.load(key);
      if (host?.ownerId !== id) continue;
      const folder = `threads/${at + 1} ${safeName(host.label ?? "Untitled")}`;
      yield* sessionParts(tables, host, folder);
      yield* workspaceParts(grantedWorkspace(state, { host, confined: true }), `${folder}/memory`);
    }
    yield { name: "elsewhere.jsonl", input: this.messagesElsewhere(actor, id) };

    // By the folders on disk, since an agent may have left the configuration.
    for (const agentId of fs.existsSync(state.agents) ? fs.readdirSync(state.agents) : []) {
      yield* workspaceParts(personWorkspace(state, agentId, id), `memory/${agentId}`);
    }
    for (const agent of tables.agents.all.filter((each) => each.ownerId === id && !each.deleted)) {
      const folder = `agents/${agent.id}`;
      yield jsonPart(`${folder}/agent.json`, omit(agent, ["ownerId", "users", "editors"]));
      for (const [at, file] of (await tables.agents.files(agent.id)).entries()) {
        const name = `${folder}/files/${at + 1} ${safeName(file.name)}`;
        yield { name, input: tables.files.chunks(file.id) };
      }
    }
    yield* archiveParts(state, id);
  }

  private async account(actor: Actor, id: string): Promise<object> {
    const { tables, usage, audit, tokens, signIns } = this.deps;
    const person = await tables.people.find({ id });
    const visits: Visit[] = [];
    for (let known = -1; known < visits.length;) {
      known = visits.length;
      const page = { limit: LIMITS.pageRows, before: visits.at(-1)?.seq };
      visits.push(...(await audit.visits(actor, page)));
    }
    await usage.flush();
    return {
      ...(person && omit(person, ["passwordHash", "twoStep", "resetHash"])),
      groups: actor.groups.map(({ name }) => name),
      folders: await tables.folders.list(id),
      reminders: await tables.reminders.list(id),
      ratings: await tables.feedback.ratingsBy(id),
      identities: await tables.senders.list(id),
      tokens: await tokens.list(actor),
      signIns: (await signIns.list(actor)).map((row) => omit(row, ["id"])),
      mcpServers: (await tables.mcp.serversOf(id)).map(({ name }) => name),
      usage: await tables.usage.since("", id),
      visits: visits.map((visit) => ({
        ...pick(visit, ["at", "actor", "action"]),
        key: visit.session && !isIncognito(visit.session.key) ? visit.session.key : null,
      })),
    };
  }

  /** Only of the threads that they can still open, and nothing that others wrote there. */
  private async *messagesElsewhere(actor: Actor, id: string): AsyncGenerator<string> {
    const { sessions, transcripts } = this.deps.tables;
    for (const match of listedFor(actor).filter(({ ownerId }) => ownerId === undefined)) {
      for await (const batch of sessions.titles(visibleTo(actor), match, LIMITS.pageRows)) {
        for (const { key } of batch) {
          const session = await sessions.find(visibleTo(actor), key);
          if (!session || session.ownerId === id) continue;
          for await (const entries of transcripts.readTree(session.sessionId)) {
            yield* entries.flatMap((entry) => lineIfBy(id, key, entry));
          }
        }
      }
    }
  }
}

function lineIfBy(personId: string, key: string, entry: Entry): string[] {
  if (entry.type !== "message" || entry.message.role !== "user") return [];
  const { id, timestamp, message } = entry;
  if (message.author?.id !== personId || message.forgotten) return [];
  const files = filesIn(entry).map(({ name }) => name);
  return [`${JSON.stringify({ key, id, timestamp, text: typedTextOf(message), files })}\n`];
}
