import path from "node:path";
import { type Member, readFields } from "../bundle";
import type { Fields } from "../fields";
import { type Job, attempt } from "../report";

const ACCOUNT = /^((?:[^/]+\/)?)account\.json$/;

/** The files of a person's archive, by their paths in it. */
export class Parts {
  private readonly byName = new Map<string, Member>();
  /** By each folder that they lie in, at any depth. */
  private readonly byFolder = new Map<string, string[]>();

  /** Undefined for any other zip. Someone may have unpacked it, and packed its folder again. */
  static of(members: Member[]): Parts | undefined {
    const [root] = members.flatMap(({ name }) => ACCOUNT.exec(name)?.[1] ?? []);
    if (root === undefined || !members.some(({ name }) => name === `${root}elsewhere.jsonl`))
      return;
    const parts = new Parts();
    for (const member of members.filter(({ name }) => name.startsWith(root))) {
      parts.add(member.name.slice(root.length), member);
    }
    return parts;
  }

  get(name: string): Member | undefined {
    return this.byName.get(name);
  }

  /** The paths from the folder on, each with its file. */
  below(folder: string): [string, Member][] {
    return (this.byFolder.get(folder) ?? []).map((name) => [
      name.slice(folder.length + 1),
      this.byName.get(name) as Member,
    ]);
  }

  /** The folders directly in this one that hold a file of the name. */
  foldersWith(folder: string, file: string): string[] {
    return this.below(folder)
      .map(([name]) => name.split("/"))
      .flatMap(([inner, name, deeper]) => (name === file && !deeper ? `${folder}/${inner}` : []));
  }

  /** No fields at all if it is missing or cannot be read. */
  async fields({ problems }: Job, name: string): Promise<Fields> {
    const member = this.byName.get(name);
    return (member && (await attempt(name, problems, () => readFields(member)))) ?? {};
  }

  private add(name: string, member: Member): void {
    this.byName.set(name, member);
    // No folder that is asked for lies deeper.
    const folders = path.posix.dirname(name).split("/").slice(0, 3);
    for (const at of folders.keys()) {
      const folder = folders.slice(0, at + 1).join("/");
      const names = this.byFolder.get(folder) ?? [];
      names.push(name);
      this.byFolder.set(folder, names);
    }
  }
}
