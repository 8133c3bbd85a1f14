import type { Rating, ReviewNote } from "../core/review";
import type { Database } from "./database";
import { insertFlag } from "./flags";
import { Prisma } from "./generated/client";
import { refuseLateWrite } from "./rows";

const { sql, join } = Prisma;

type Rated = Pick<Rating, "entryId" | "personId">;

const flagCauseOf = ({ entryId, personId }: Rated): string => `${personId} ${entryId}`;

/** What people write about a session: their ratings of its replies, and admins' notes. */
export class FeedbackTable {
  constructor(private readonly db: Database) {}

  /** Replaces the person's earlier rating of the reply. A thumbs-down has a flag while it stands. */
  rate(key: string, given: Rating): Promise<void> {
    const { raw } = this.db;
    const { entryId, personId, sessionId, rating, comment, at } = given;
    const write = (): void => {
      this.deleteRating(key, given);
      raw.run(sql`INSERT INTO Rating (key, entryId, personId, sessionId, rating, comment, at)
        VALUES (${join([key, entryId, personId, sessionId, rating, comment, at])})`);
      if (rating === "up") return;
      insertFlag(raw, key, {
        kind: "thumbsDown",
        cause: flagCauseOf(given),
        sessionId,
        entryId,
        at,
      });
    };
    return raw.transaction(write).catch(refuseLateWrite);
  }

  unrate(key: string, rated: Rated): Promise<void> {
    return this.db.raw.transaction(() => this.deleteRating(key, rated));
  }

  /** Everyone's, or one person's. Newest first. */
  ratings(key: string, limit: number, personId: string | null = null): Promise<Rating[]> {
    return this.db.raw.query(sql`SELECT entryId, personId, sessionId, rating, comment, at
      FROM Rating WHERE key = ${key} AND personId = coalesce(${personId}, personId)
      ORDER BY at DESC, rowid DESC LIMIT ${limit}`);
  }

  /** One person's, in anyone's sessions. Oldest first. */
  ratingsBy(personId: string): Promise<(Omit<Rating, "personId"> & { key: string })[]> {
    return this.db.raw.query(sql`SELECT key, entryId, sessionId, rating, comment, at
      FROM Rating WHERE personId = ${personId} ORDER BY at`);
  }

  async addNote(key: string, { id, authorId, text, at }: ReviewNote): Promise<void> {
    const insertion = sql`INSERT INTO ReviewNote (id, key, authorId, text, at)
      VALUES (${join([id, key, authorId, text, at])})`;
    await this.db.raw.query(insertion).catch(refuseLateWrite);
  }

  /** Oldest first. */
  notes(key: string): Promise<ReviewNote[]> {
    return this.db.raw.query(
      sql`SELECT id, authorId, text, at FROM ReviewNote WHERE key = ${key} ORDER BY rowid`,
    );
  }

  async removeNote(key: string, id: string): Promise<void> {
    await this.db.raw.query(sql`DELETE FROM ReviewNote WHERE key = ${key} AND id = ${id}`);
  }

  /** All that a person wrote, in anyone's sessions. */
  removeAllBy(personId: string): Promise<void> {
    const { raw } = this.db;
    return raw.transaction(() => {
      const rated = raw.run<Rated & { key: string }>(
        sql`SELECT key, entryId, personId FROM Rating WHERE personId = ${personId}`,
      );
      for (const each of rated) this.deleteRating(each.key, each);
      raw.run(sql`DELETE FROM ReviewNote WHERE authorId = ${personId}`);
    });
  }

  private deleteRating(key: string, rated: Rated): void {
    const { raw } = this.db;
    raw.run(sql`DELETE FROM Rating
      WHERE key = ${key} AND entryId = ${rated.entryId} AND personId = ${rated.personId}`);
    raw.run(sql`DELETE FROM Flag
      WHERE key = ${key} AND kind = 'thumbsDown' AND cause = ${flagCauseOf(rated)}`);
  }
}
