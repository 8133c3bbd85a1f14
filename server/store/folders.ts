import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { refuseLateWrite } from "./rows";

export interface Folder {
  id: string;
  name: string;
}

/** A person's folder or, with null, all that they have put in none. */
export interface Filed {
  personId: string;
  folderId: string | null;
}

/** As a condition on the table `Session`. */
export const filedInSql = (filed?: Filed): Prisma.Sql =>
  filed
    ? Prisma.sql`(SELECT folderId FROM Filing
        WHERE Filing.key = Session.key AND personId = ${filed.personId}) IS ${filed.folderId}`
    : Prisma.sql`TRUE`;

/** Every method names the person, so that nobody reaches another's folder. */
export class FolderTable {
  constructor(private readonly db: Database) {}

  list(personId: string): Promise<Folder[]> {
    return this.db.folder.findMany({ where: { personId }, select: { id: true, name: true } });
  }

  async add(personId: string, folder: Folder): Promise<void> {
    await this.db.folder.create({ data: { personId, ...folder } });
  }

  async rename(personId: string, { id, name }: Folder): Promise<void> {
    await this.db.folder.updateMany({ where: { personId, id }, data: { name } });
  }

  async remove(personId: string, id: string): Promise<void> {
    await this.db.folder.deleteMany({ where: { personId, id } });
  }
}

/** Which of a person's folders a session is in. It lives in the session's store. */
export class FilingTable {
  constructor(private readonly db: Database) {}

  async folderOf(key: string, personId: string): Promise<string | null> {
    return (await this.db.filing.findFirst({ where: { key, personId } }))?.folderId ?? null;
  }

  /** Returns the folder that the session was in. */
  move(key: string, { personId, folderId }: Filed): Promise<string | null> {
    const where = { key, personId };
    return this.db
      .$transaction(async (tx) => {
        const before = await tx.filing.findFirst({ where });
        await tx.filing.deleteMany({ where });
        if (folderId !== null) await tx.filing.create({ data: { ...where, folderId } });
        return before?.folderId ?? null;
      })
      .catch(refuseLateWrite);
  }

  /** Empties one of the person's folders, or all of them. */
  async clear(personId: string, folderId?: string): Promise<void> {
    await this.db.filing.deleteMany({ where: { personId, folderId } });
  }
}
