// What a person's archive holds besides conversations.
import path from "node:path";
import { agentsFor } from "../../access/agents";
import { audienceOfPerson } from "../../access/audience";
import { GatewayError, asRefusal } from "../../core/errors";
import { LIMITS } from "../../core/limits";
import { phrase } from "../../core/phrase";
import { oneLine, sliceText } from "../../core/text";
import { MAX_FILE_BYTES, type Workspace } from "../../memory/workspace";
import { type Member, readWhole } from "../bundle";
import { type Fields, listOf, recordsOf, stringOf } from "../fields";
import { decode } from "../openclaw/source";
import { giveWay } from "../pace";
import { type Job, type Owner, attempt } from "../report";
import type { Parts } from "./parts";

const sourcesOf = ({ deps }: Job) => ({ config: deps.config, tables: deps.store });

async function createAgent(
  { deps, problems }: Job,
  owner: Owner,
  { name, description, instructions, model, tools, starters }: Fields & { name: string },
  members: [string, Member][],
): Promise<string> {
  const files: string[] = [];
  for (const [numbered, member] of members.slice(0, LIMITS.agentFiles)) {
    const upload = { name: numbered.replace(/^\d+ /, ""), length: member.bytes };
    const file = await attempt(member.name, problems, () =>
      deps.uploads.add(owner, upload, () => readWhole(member, LIMITS.fileBytes)),
    );
    if (file) files.push(file.id);
  }
  const cut = (text: unknown, length: number): string => sliceText(stringOf(text), 0, length);
  const agent = await deps.agents.create(owner, {
    name,
    files,
    everyone: false,
    description: cut(description, 300),
    instructions: cut(instructions, LIMITS.instructionsLength),
    model: deps.models.find(stringOf(model), [audienceOfPerson(owner)]) ?? null,
    tools: tools ? listOf(tools).slice(0, LIMITS.tools).map(stringOf) : null,
    starters: listOf(starters)
      .slice(0, 6)
      .map((text) => cut(text, 300)),
  });
  return agent.id;
}

/**
 * Makes the agents that the person lacks, open to nobody else. `ids` gives, for an agent's id in
 * the archive, that of the one here which they may use.
 */
export async function importAgents(
  job: Job,
  owner: Owner,
  parts: Parts,
): Promise<{ ids: Map<string, string>; added: string[] }> {
  const usable = agentsFor(sourcesOf(job), owner);
  const ids = new Map(usable.map(({ id }) => [id, id]));
  const added: string[] = [];
  for (const folder of parts.foldersWith("agents", "agent.json")) {
    const file = `${folder}/agent.json`;
    const fields = await parts.fields(job, file);
    const formerId = path.posix.basename(folder);
    const name = oneLine(stringOf(fields.name) || formerId, 80);
    const own = usable.filter(({ ownerId }) => ownerId === owner.personId);
    let id = own.find((agent) => agent.id === formerId || agent.name === name)?.id;
    if (!id) {
      const create = (): Promise<string> =>
        createAgent(job, owner, { ...fields, name }, parts.below(`${folder}/files`));
      id = job.dryRun ? formerId : await attempt(file, job.problems, create);
      if (id) added.push(name);
    }
    // Someone else's agent may have that id here.
    if (id) ids.set(formerId, id);
    else ids.delete(formerId);
  }
  return { ids, added };
}

/** For a folder's id in the archive, that of the person's folder of the same name. */
export async function importFolders(
  { deps, dryRun, problems }: Job,
  owner: Owner,
  account: Fields,
): Promise<Map<unknown, string>> {
  const ids = new Map<unknown, string>();
  const own = await deps.folders.list(owner);
  for (const { id, name: written } of dryRun ? [] : recordsOf(account.folders)) {
    await giveWay();
    const name = oneLine(stringOf(written), LIMITS.labelLength);
    const twin = own.find((folder) => folder.name.toLowerCase() === name.toLowerCase());
    const folder = twin ?? (await deps.folders.create(owner, name || "…").catch(asRefusal));
    if (folder instanceof Error) {
      problems.push({ file: "account.json", message: folder.phrase });
      if (folder.code === "too_many") break;
    } else ids.set(id, folder.id);
  }
  return ids;
}

/** Writes the files that a workspace lacks, and returns their paths from the state directory. */
export async function importMemory(
  { deps, dryRun, problems }: Job,
  owner: Owner,
  workspace: Workspace,
  members: [string, Member][],
): Promise<string[]> {
  const copied: string[] = [];
  for (const [name, member] of members) {
    const copy = async (): Promise<void> => {
      const text = decode(await readWhole(member, MAX_FILE_BYTES));
      const present = workspace.read(name);
      if (present === text) return;
      if (present !== null) {
        throw new GatewayError(
          "conflict",
          phrase("Tacet has another file of this name, which was kept."),
        );
      }
      if (!dryRun) workspace.write(name, text, deps.config().memory.maxWorkspaceBytes);
      copied.push(path.relative(deps.state.dir, path.join(workspace.root, name)));
    };
    await deps.gate.pass(owner.personId, () => attempt(member.name, problems, copy));
  }
  return copied;
}
