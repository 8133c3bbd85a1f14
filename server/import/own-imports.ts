import { randomUUID } from "node:crypto";
import type { FileHandle } from "node:fs/promises";
import { sumBy } from "es-toolkit";
import { requirePersonal } from "../access/account";
import type { State } from "../config/state";
import type { Actor } from "../core/actor";
import { GatewayError, causeOf, codeOf } from "../core/errors";
import { LIMITS } from "../core/limits";
import type { Log } from "../core/log";
import { type Phrase, phrase } from "../core/phrase";
import type { Audit } from "../people/audit";
import type { Imports } from "./imports";
import type { ImportReport, Owner, Problem } from "./report";
import { openScratch } from "./scratch";

/** An upload that gets no byte for this long is given up. */
const IDLE_MS = 2 * 60_000;
const PROBLEMS_LISTED = 200;

export interface Summary extends Pick<
  ImportReport,
  "emptyConversations" | "missingFiles" | "foundNothing"
> {
  /** Threads that are new, that gained messages, that needed nothing, and that stay in the bin. */
  created: number;
  extended: number;
  unchanged: number;
  inBin: number;
  entries: number;
  memoryFiles: number;
  agents: number;
  problemCount: number;
  /** The first of them. */
  problems: Problem[];
}

export interface ImportStatus {
  id: string;
  name: string;
  /** `waiting` is for another import to end. What was stored stays, however one ends. */
  state: "uploading" | "waiting" | "importing" | "done" | "failed" | "stopped";
  /** Of the upload and then of the import. */
  done: number;
  total: number;
  summary?: Summary;
  error?: Phrase;
}

/** Part of a file, or all of it. All but the first name the upload that they continue. */
export interface Piece {
  id?: string;
  name: string;
  at: number;
  total: number;
  body: AsyncIterable<Uint8Array>;
}

interface Transfer {
  status: ImportStatus;
  /** Missing until it is open, and once it is closed. */
  handle?: FileHandle;
  abort: AbortController;
  idle: NodeJS.Timeout;
  isReceiving: boolean;
  work?: Promise<void>;
}

const isOpen = ({ status }: Transfer): boolean =>
  ["uploading", "waiting", "importing"].includes(status.state);

const lost = (): GatewayError =>
  new GatewayError("conflict", phrase("The upload was interrupted. Choose the file again."));

function summarise({ sessions, problems, files, agents, ...report }: ImportReport): Summary {
  const { emptyConversations, missingFiles, foundNothing } = report;
  const created = sumBy(sessions, (each) => Number(each.created));
  const extended = sumBy(sessions, (each) => Number(!each.created && each.added > 0));
  const inBin = sumBy(sessions, (each) => Number(each.inBin ?? false));
  return {
    created,
    extended,
    inBin,
    unchanged: sessions.length - created - extended - inBin,
    entries: sumBy(sessions, ({ added }) => added),
    emptyConversations,
    missingFiles,
    memoryFiles: files.length,
    agents: agents.length,
    foundNothing,
    problemCount: problems.length,
    problems: problems.slice(0, PROBLEMS_LISTED),
  };
}

interface Dependencies {
  state: State;
  log: Log;
  audit: Audit;
  imports: Imports;
}

/** The exports that people upload, one each at a time. An import goes on when its page is closed. */
export class OwnImports {
  /** Each person's latest. */
  private readonly transfers = new Map<string | null, Transfer>();

  constructor(private readonly deps: Dependencies) {}

  status({ personId }: Actor): ImportStatus | null {
    return this.transfers.get(personId)?.status ?? null;
  }

  /** With the last piece the import begins. `refresh` gives the actor as they are by then. */
  async receive(actor: Actor, piece: Piece, refresh: () => Promise<Actor>): Promise<ImportStatus> {
    const personId = requirePersonal(actor);
    const transfer = piece.at === 0 ? this.begin(personId, piece) : this.resume(personId, piece);
    const { status } = transfer;
    transfer.isReceiving = true;
    try {
      await this.write(transfer, piece.body);
      if (status.done < status.total) return status;
      const owner = { ...(await refresh()), personId };
      await this.deps.audit.record(owner, "user.import", owner.name);
      if (!isOpen(transfer) || !transfer.handle) throw lost();
      clearTimeout(transfer.idle);
      status.state = "waiting";
      transfer.work = this.run(transfer, transfer.handle, owner);
      return status;
    } catch (error) {
      await this.end(transfer, { state: "failed", error: causeOf(error) });
      throw error;
    } finally {
      transfer.isReceiving = false;
    }
  }

  /** An import stops after the conversation that it is at. */
  async stop({ personId }: Actor): Promise<void> {
    const transfer = this.transfers.get(personId);
    if (transfer) await this.halt(transfer);
  }

  /** For an erasure. A report can hold titles. */
  async discard(personId: string): Promise<void> {
    const transfer = this.transfers.get(personId);
    this.transfers.delete(personId);
    if (transfer) await this.halt(transfer);
  }

  async close(): Promise<void> {
    await Promise.all([...this.transfers.values()].map((transfer) => this.halt(transfer)));
  }

  private begin(personId: string, { name, total }: Piece): Transfer {
    if (total === 0)
      throw new GatewayError("bad_request", phrase("The file is empty. Choose another."));
    if (total > LIMITS.importBytes) {
      const message = phrase(
        "The file is over the limit of 5 GB. An admin can import it with: tacet import",
      );
      throw new GatewayError("too_large", message);
    }
    const open = [...this.transfers].filter(([, transfer]) => isOpen(transfer));
    if (open.some(([id]) => id === personId)) {
      throw new GatewayError(
        "conflict",
        phrase("You have an import under way. Wait for it, or stop it."),
      );
    }
    if (open.length >= LIMITS.importsAtOnce) {
      throw new GatewayError(
        "too_many",
        phrase("Several people are importing now. Try again later."),
      );
    }
    const giveUp = (): void => void this.end(transfer, { state: "failed", error: lost().phrase });
    const transfer: Transfer = {
      status: { id: randomUUID(), name, state: "uploading", done: 0, total },
      abort: new AbortController(),
      idle: setTimeout(giveUp, IDLE_MS).unref(),
      isReceiving: false,
    };
    this.transfers.set(personId, transfer);
    return transfer;
  }

  private resume(personId: string, { id, at, total }: Piece): Transfer {
    const transfer = this.transfers.get(personId);
    if (!transfer || transfer.isReceiving) throw lost();
    const { status } = transfer;
    const isNext = status.id === id && status.done === at && status.total === total;
    if (!isNext || status.state !== "uploading") throw lost();
    return transfer;
  }

  private async write(transfer: Transfer, body: Piece["body"]): Promise<void> {
    const { status, idle } = transfer;
    const handle = (transfer.handle ??= await openScratch(this.deps.state, status.total));
    try {
      for await (const chunk of body) {
        if (!isOpen(transfer)) throw lost();
        if (status.done + chunk.length > status.total) {
          throw new GatewayError(
            "bad_request",
            phrase("The body is longer than the file was said to be."),
          );
        }
        idle.refresh();
        await handle.appendFile(chunk);
        status.done += chunk.length;
      }
    } catch (error) {
      throw codeOf(error) === "ECONNRESET" ? lost() : error;
    }
  }

  private async run(transfer: Transfer, handle: FileHandle, owner: Owner): Promise<void> {
    const { status, abort } = transfer;
    let ending: Partial<ImportStatus> = { state: "stopped" };
    try {
      const steps = this.deps.imports.upload({ name: status.name, handle, owner }, abort.signal);
      for await (const step of steps) {
        if ("result" in step) {
          const summary = summarise(step.result);
          ending = { state: summary.foundNothing ? "failed" : "done", summary };
        } else if (isOpen(transfer)) Object.assign(status, step, { state: "importing" });
      }
    } catch (err) {
      if (!(err instanceof GatewayError)) this.deps.log.error({ err }, "an import failed");
      ending = { state: "failed", error: causeOf(err) };
    }
    await this.end(transfer, ending);
  }

  private async halt(transfer: Transfer): Promise<void> {
    transfer.abort.abort();
    if (transfer.status.state === "importing") await transfer.work;
    await this.end(transfer, { state: "stopped" });
  }

  /** Only the first ending counts. */
  private async end(transfer: Transfer, ending: Partial<ImportStatus>): Promise<void> {
    const { handle, status, idle } = transfer;
    clearTimeout(idle);
    transfer.handle = undefined;
    if (isOpen(transfer)) Object.assign(status, ending);
    await handle?.close();
  }
}
