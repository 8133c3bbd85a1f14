import type { Entry } from "./entries";

export interface TreeRow extends Pick<Entry, "id" | "type"> {
  seq: number;
  /** Null where the parent is the entry stored before it, and 0 where there is none. */
  parentSeq: number | null;
  onPath: boolean;
}

export interface TreeNode extends Omit<TreeRow, "parentSeq"> {
  parent: TreeNode | null;
  /** The nearest message above it. Messages that follow the same one are versions of each other. */
  follows: TreeNode | null;
}

/** How a new path differs from a transcript's present one, by `seq`. */
export interface PathMove {
  sessionId: string;
  entering: number[];
  leaving: number[];
  /** What has been stored after this, since the tree was read, leaves too. */
  last: number;
}

const seqsOf = (nodes: TreeNode[]): number[] => nodes.map(({ seq }) => seq);

const messageAt = (node: TreeNode | null): TreeNode | null =>
  node && node.type !== "message" ? node.follows : node;

/** The shape of a transcript, without its content. Its path runs from a root to one leaf. */
export class Tree {
  private readonly nodes: TreeNode[] = [];
  private readonly bySeq = new Map<number, TreeNode>();
  private readonly byId = new Map<string, TreeNode>();
  private readonly followers = new Map<TreeNode | null, string[]>();

  constructor(readonly sessionId: string) {}

  /** In the order of `seq`, in which a parent comes before its children. */
  add({ seq, id, type, parentSeq, onPath }: TreeRow): void {
    const parent = (parentSeq === null ? this.nodes.at(-1) : this.bySeq.get(parentSeq)) ?? null;
    const node = { seq, id, type, onPath, parent, follows: messageAt(parent) };
    this.nodes.push(node);
    this.bySeq.set(seq, node);
    this.byId.set(id, node);
    if (type !== "message") return;
    const versions = this.versionsAfter(parent);
    versions.push(id);
    this.followers.set(node.follows, versions);
  }

  get(id: string): TreeNode | undefined {
    return this.byId.get(id);
  }

  get path(): TreeNode[] {
    return this.nodes.filter((node) => node.onPath);
  }

  pathTo(end: TreeNode | null): TreeNode[] {
    const path: TreeNode[] = [];
    for (let node = end; node; node = node.parent) path.push(node);
    return path.reverse();
  }

  moveTo(path: TreeNode[]): PathMove {
    const kept = new Set(path);
    return {
      sessionId: this.sessionId,
      entering: seqsOf(path.filter((node) => !node.onPath)),
      leaving: seqsOf(this.path.filter((node) => !kept.has(node))),
      last: this.nodes.at(-1)?.seq ?? 0,
    };
  }

  /** The path to the newest entry below the node. */
  newestThrough(node: TreeNode): TreeNode[] {
    const below = new Set<TreeNode | null>([node]);
    for (const each of this.nodes) if (below.has(each.parent)) below.add(each);
    return this.pathTo([...below].at(-1) ?? node);
  }

  /** The ids of a message's versions, its own among them, oldest first. */
  siblingsOf(id: string): string[] {
    const node = this.get(id);
    return node?.type === "message" ? this.versionsAfter(node.follows) : [id];
  }

  /** The versions that a message would join if it were added after the node. */
  versionsAfter(node: TreeNode | null): string[] {
    return this.followers.get(messageAt(node)) ?? [];
  }

  /** The entries that a successor transcript began with: copies, up to the compaction that began it. */
  get opening(): TreeNode[] {
    return this.nodes.slice(0, this.nodes.findIndex(({ type }) => type === "compaction") + 1);
  }
}
