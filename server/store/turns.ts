import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { StoredPrompt, TurnRecord } from "../core/turn";
import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { listInSql } from "./match";

const { sql } = Prisma;

/** The records of turns, and the prompts that their requests were built from. */
export class TurnTable {
  constructor(private readonly db: Database) {}

  /** `seq` is that of the turn's last reply. Nothing is stored if that is gone. */
  add(seq: number, record: TurnRecord, prompts: StoredPrompt[]): Promise<void> {
    const { raw } = this.db;
    return raw.transaction(() => {
      const [reply] = raw.run<{ sessionId: string }>(
        sql`SELECT sessionId FROM Entry WHERE seq = ${seq}`,
      );
      if (!reply) return;
      const { sessionId } = reply;
      const json = JSON.stringify(record);
      raw.run(sql`INSERT INTO Turn (seq, record) VALUES (${seq}, ${json})`);
      raw.run(sql`UPDATE Session SET bytes = bytes + ${Buffer.byteLength(json)}
        WHERE key = (SELECT key FROM Transcript WHERE sessionId = ${sessionId})`);
      const lacking = raw.run<{ key: number }>(sql`
        SELECT key FROM json_each(${prompts.map(({ digest }) => digest)})
        WHERE NOT EXISTS (SELECT 1 FROM PromptUse WHERE sessionId = ${sessionId} AND digest = value)`);
      for (const { digest, text, isNote, personId } of lacking.flatMap(
        ({ key }) => prompts[key] ?? [],
      )) {
        raw.run(sql`INSERT OR IGNORE INTO Prompt (digest, personId, isNote, text)
          VALUES (${digest}, ${personId ?? null}, ${isNote}, ${text})`);
        raw.run(sql`INSERT INTO PromptUse (sessionId, digest) VALUES (${sessionId}, ${digest})`);
      }
    });
  }

  /** A copy of a reply has no record, but its original in another of the transcripts may. */
  async find(
    sessionIds: string[],
    entryId: string,
  ): Promise<{ sessionId: string; record: TurnRecord } | undefined> {
    const [row] = await this.db.raw.query<{ sessionId: string; record: TurnRecord }>(sql`
      SELECT sessionId, record FROM Entry JOIN Turn USING (seq)
      WHERE sessionId IN ${listInSql(sessionIds)} AND id = ${entryId}`);
    return row;
  }

  /** The text of a prompt that the transcript uses. */
  async prompt(sessionId: string, digest: string): Promise<string | undefined> {
    const [row] = await this.db.raw.query<{ text: string }>(sql`
      SELECT text FROM PromptUse JOIN Prompt USING (digest)
      WHERE sessionId = ${sessionId} AND digest = ${digest}`);
    return row?.text;
  }

  /** What the prompts of one owner's sessions, or of everyone's, take. Records count in `Session.bytes`. */
  async usage(ownerId?: string): Promise<number> {
    const [row] = await this.db.raw.query<{ bytes: number }>(sql`
      SELECT total(octet_length(text)) AS bytes FROM Prompt WHERE digest IN
        (SELECT digest FROM Session JOIN Transcript t USING (key)
          JOIN PromptUse u ON u.sessionId = t.sessionId
          WHERE ${ownerId ?? null} IS NULL OR ownerId = ${ownerId ?? null})`);
    return row?.bytes ?? 0;
  }

  /** The session's timelines stay. A prompt goes with its last use. */
  async releasePrompts(key: string): Promise<void> {
    await this.db.promptUse.deleteMany({ where: { transcript: { key } } });
  }

  /**
   * Of the memory and pins that one owner's sessions have stored, removes those that `holds` picks,
   * unless one of the `spared` sessions uses them.
   */
  async removeNotes(
    ownerId: string | null,
    spared: string[],
    holds: (text: string) => Promise<boolean>,
  ): Promise<void> {
    const { raw } = this.db;
    const notes = await raw.query<{ digest: string }>(sql`SELECT DISTINCT digest
      FROM Session JOIN Transcript t USING (key) JOIN PromptUse u ON u.sessionId = t.sessionId
      JOIN Prompt USING (digest) WHERE ownerId IS ${ownerId} AND isNote AND digest NOT IN
        (SELECT digest FROM PromptUse JOIN Transcript USING (sessionId)
          WHERE key IN ${listInSql(spared)})`);
    for (const { digest } of notes) {
      const itself = sql`FROM Prompt WHERE digest = ${digest}`;
      const [note] = await raw.query<{ text: string }>(sql`SELECT text ${itself}`);
      if (note && (await holds(note.text))) await raw.query(sql`DELETE ${itself}`);
      await yieldToOthers();
    }
  }

  async removeMemoryOf(personId: string): Promise<void> {
    await this.db.prompt.deleteMany({ where: { personId } });
  }
}
