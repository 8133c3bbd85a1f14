import { sortBy } from "es-toolkit";
import { GatewayError, asRefusal } from "../../core/errors";
import { fileHeading } from "../../core/files";
import { LIMITS } from "../../core/limits";
import { type ImageBlock, type TextBlock, textBlock } from "../../core/messages";
import { phrase } from "../../core/phrase";
import { oneLine } from "../../core/text";
import type { Intake, RawFile } from "../../files/files";
import { type Member, baseNameOf, readFields, readWhole } from "../bundle";
import { fieldsOf, stringOf } from "../fields";
import { giveWay } from "../pace";
import type { Attachment, Said } from "./chat";

const NAMES_FILE = "conversation_asset_file_names.json";
const NAME_LENGTH = 255;
const ID_PARTS = 6;

const missingBlock = (name: string): TextBlock => ({
  ...textBlock(`${fileHeading(name)}[This file did not come along with the imported chat.]`),
  fileName: name,
});

/** Finds the files that messages refer to, and stores them. */
export class Attachments {
  /** How many the export names without holding them, or could not be stored. */
  missing = 0;
  private readonly byId = new Map<string | undefined, { member: Member; name: string }>();

  static async in(members: Member[]): Promise<Attachments> {
    const attachments = new Attachments();
    const list = members.find((member) => baseNameOf(member) === NAMES_FILE);
    const listed = list && (await readFields(list).catch(asRefusal));
    const names = listed instanceof Error ? {} : fieldsOf(listed);
    // A file is named by its id and then perhaps more, and an id can hold hyphens too. Of the names
    // that begin with an id, the shortest is its own.
    for (const member of sortBy(members, [({ name }) => name.length - name.lastIndexOf("/")])) {
      await giveWay();
      const base = baseNameOf(member);
      for (const { index } of [...base.matchAll(/[-.]|$/g)].slice(0, ID_PARTS)) {
        const id = base.slice(0, index);
        const rest = base[index] === "-" ? base.slice(index + 1) : base;
        const name = stringOf(names[base] ?? names[id]) || rest;
        if (id && !attachments.byId.has(id)) attachments.byId.set(id, { member, name });
      }
    }
    return attachments;
  }

  async store(intake: Intake, { role, files }: Said): Promise<(TextBlock | ImageBlock)[]> {
    const blocks: (TextBlock | ImageBlock)[] = [];
    for (const file of files) {
      await giveWay();
      const found = this.byId.get(file.id);
      const name = oneLine(file.name || found?.name || (file.id ? "image" : "file"), NAME_LENGTH);
      const stored = await this.read(file, name)
        .then(async (raw) => (role === "user" ? attach(intake, raw) : [await intake.card(raw)]))
        .catch(asRefusal);
      if (stored instanceof Error) this.missing++;
      blocks.push(...(stored instanceof Error ? [missingBlock(name)] : stored));
    }
    return blocks;
  }

  private async read({ id, content }: Attachment, name: string): Promise<RawFile> {
    const member = this.byId.get(id)?.member;
    const bytes = content ?? (member && (await readWhole(member, LIMITS.fileBytes)));
    if (!bytes) throw new GatewayError("not_found", phrase("The export does not hold the file."));
    return { name, bytes };
  }
}

/** A file that no model can read is still kept for download. */
async function attach(intake: Intake, raw: RawFile): Promise<(TextBlock | ImageBlock)[]> {
  const blocks = await intake.attach(raw).catch(asRefusal);
  return blocks instanceof Error ? [await intake.card(raw)] : blocks;
}
