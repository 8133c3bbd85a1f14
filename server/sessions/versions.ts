import { takeWhile } from "es-toolkit";
import type { Clock } from "../core/clock";
import {
  type CompactionEntry,
  type Stored,
  type StoredMessage,
  newEntryId,
  tokensAfter,
} from "../core/entries";
import { GatewayError } from "../core/errors";
import { phrase } from "../core/phrase";
import type { Session } from "../core/session";
import type { PathMove, Tree, TreeNode } from "../core/tree";
import type { PathChange } from "../store/paths";
import type { SessionStore, SessionStores } from "../store/stores";
import type { Sessions } from "./sessions";
import { derivedTitle } from "./titles";

/** An entry in the tree of its transcript. */
export interface Place {
  tree: Tree;
  node: TreeNode;
}

export type Request = Place & { entry: StoredMessage };

/** How far back from a path's end the size of its context is looked for. */
const SIZED_ENTRIES = 8;

export const noSuchEntry = (): GatewayError =>
  new GatewayError("not_found", phrase("There is no such message in this thread."));

interface Dependencies {
  clock: Clock;
  stores: SessionStores;
  sessions: Sessions;
}

/**
 * Moves a session from one path of its tree to another. With `truncateAfterCompaction` the tree
 * spans transcripts: a successor hangs from the compaction that began it, in its predecessor.
 * Whoever changes the path holds the session's lane.
 */
export class Versions {
  constructor(private readonly deps: Dependencies) {}

  /** Where several transcripts hold a copy of the entry, the one nearest the current one counts. */
  async locate(session: Session, entryId: string): Promise<Place> {
    const { transcripts, paths } = this.storeOf(session);
    for (const sessionId of await transcripts.family(session)) {
      if (!(await transcripts.find([sessionId], entryId, { everyVersion: true }))) continue;
      const tree = await paths.tree(sessionId);
      const node = tree.get(entryId);
      if (node) return { tree, node };
    }
    throw noSuchEntry();
  }

  /** The user's message that the entry is, or answers. */
  async requestOf(session: Session, { tree, node }: Place): Promise<Request | undefined> {
    const { transcripts, paths } = this.storeOf(session);
    for (let at: TreeNode | null = node; at; at = at.follows) {
      const [entry] = await transcripts.at([at.seq]);
      if (entry?.type === "message" && entry.message.role === "user") {
        return { tree, node: at, entry };
      }
    }
    const [, predecessorId] = await transcripts.lineage({ ...session, sessionId: tree.sessionId });
    const before = predecessorId ? await paths.tree(predecessorId) : undefined;
    const start = before?.get(tree.opening[0]?.id ?? "");
    return before && start && this.requestOf(session, { tree: before, node: start });
  }

  /** Takes the newest path through the entry, unless the session's path leads through it already. */
  async select(session: Session, { tree, node }: Place): Promise<Session> {
    const { transcripts, paths } = this.storeOf(session);
    const isLive = (await transcripts.lineage(session)).includes(tree.sessionId);
    if (isLive && node.onPath) return session;
    const path = tree.newestThrough(node);
    const { id } = path.at(-1) ?? node;
    const successorId = await transcripts.successorAt(session, tree.sessionId, id);
    const successor = successorId ? await paths.tree(successorId) : undefined;
    const start = successor?.get(id);
    if (!successor || !start) return this.follow(session, tree, path);
    return this.select(session, { tree: successor, node: start });
  }

  /** Ends the path at the entry, or just before it, so that the next message is a new version. */
  async rewind(session: Session, { tree, node }: Place, end: "at" | "before"): Promise<Session> {
    const path = tree.pathTo(end === "at" ? node : node.parent);
    const isCurrent = tree.sessionId === session.sessionId && node.onPath;
    const left = (isCurrent ? tree.path : tree.newestThrough(node)).slice(path.length);
    const compaction = await this.stillValid(session, tree, left);
    return this.follow(session, tree, path, compaction);
  }

  /**
   * A copy of the latest compaction among the entries that are left behind, of those that
   * summarised none of them. It spares the new version a wait, and a successor has no other start.
   */
  private async stillValid(
    session: Session,
    tree: Tree,
    left: TreeNode[],
  ): Promise<CompactionEntry | undefined> {
    const cut = left[0]?.seq ?? 0;
    let valid: CompactionEntry | undefined;
    for (const { seq } of left.filter(({ type }) => type === "compaction")) {
      const [entry] = await this.storeOf(session).transcripts.at([seq]);
      if (entry?.type !== "compaction") continue;
      const keptFrom = tree.get(entry.firstKeptEntryId)?.seq ?? seq;
      if (keptFrom > cut) break;
      const id = newEntryId();
      valid = { ...entry, id, firstKeptEntryId: keptFrom === cut ? id : entry.firstKeptEntryId };
    }
    return valid;
  }

  private async follow(
    before: Session,
    tree: Tree,
    path: TreeNode[],
    compaction?: CompactionEntry,
  ): Promise<Session> {
    const { clock, sessions } = this.deps;
    const { transcripts, paths } = this.storeOf(before);
    const lineage = await transcripts.lineage({ ...before, sessionId: tree.sessionId });
    const change: PathChange = {
      paths: [tree.moveTo(path), ...(await this.pathsBefore(before, tree, path, lineage.slice(1)))],
      abandoned: (await transcripts.lineage(before)).filter((id) => !lineage.includes(id)),
      fields: await this.contextOf(before, tree, path, compaction),
      compaction,
    };
    const session = sessions.announce(await paths.change(before, change, clock.now()), before);

    const [opener, earlier] = [path, tree.path].map((each) =>
      each.find((n) => n.type === "message"),
    );
    const keepsTitle =
      opener === earlier || lineage.length > 1 || session.labelSource !== "derived";
    if (keepsTitle) return session;
    const label = await derivedTitle(this.storeOf(session), session, tree.sessionId);
    return sessions.update(session, { label });
  }

  /** A predecessor's path ends at its successor's start, less the copies that this has left. */
  private async pathsBefore(
    session: Session,
    successor: Tree,
    path: TreeNode[],
    [predecessorId, ...earlier]: string[],
  ): Promise<PathMove[]> {
    if (!predecessorId) return [];
    const { transcripts, paths } = this.storeOf(session);
    const tree = await paths.tree(predecessorId);
    const { opening } = successor;
    const start = tree.get(opening.at(-1)?.id ?? "");
    if (!start) return [];
    const firstLeft = opening.find((node, i) => node !== path[i]);
    const kept = takeWhile(tree.pathTo(start), ({ id }) => id !== firstLeft?.id);
    const [, ...unaffected] = await transcripts.lineage(session);
    if (unaffected.includes(predecessorId) && kept.at(-1) === tree.path.at(-1)) return [];
    return [tree.moveTo(kept), ...(await this.pathsBefore(session, tree, kept, earlier))];
  }

  private async contextOf(
    session: Session,
    tree: Tree,
    path: TreeNode[],
    added?: CompactionEntry,
  ): Promise<PathChange["fields"]> {
    const { transcripts } = this.storeOf(session);
    const read = (nodes: TreeNode[]): Promise<Stored[]> => transcripts.at(nodes.map((n) => n.seq));
    const compactions = path.filter(({ type }) => type === "compaction");
    const [latest] = added ? [added] : await read(compactions.slice(-1));
    const boundary = latest?.type === "compaction" ? latest : undefined;
    const afterPath = (path.at(-1)?.seq ?? 0) + 1;
    const sizes = [...(await read(path.slice(-SIZED_ENTRIES))), added ?? []]
      .flat()
      .map(tokensAfter);
    return {
      boundaryId: boundary?.id ?? null,
      contextFrom: boundary ? (tree.get(boundary.firstKeptEntryId)?.seq ?? afterPath) : 0,
      compactionCount:
        (await this.compactedBefore(session, tree)) + compactions.length + (added ? 1 : 0),
      totalTokens: sizes.findLast((size) => size !== undefined) ?? 0,
    };
  }

  /** Each predecessor ended in a compaction. The last of those is counted in the successor. */
  private async compactedBefore(session: Session, { sessionId }: Tree): Promise<number> {
    const lineage = await this.storeOf(session).transcripts.lineage({ ...session, sessionId });
    return Math.max(0, lineage.length - 2);
  }

  private storeOf({ key }: Session): SessionStore {
    return this.deps.stores.of(key);
  }
}
