import type { Grant } from "../access/access";
import type { FileRef } from "../core/files";
import type { Tables } from "../store/stores";
import { documentTool } from "./documents";
import type { Tool } from "./tool";

const NAMES_LENGTH = 400;

function describe(files: FileRef[]): string {
  const names = files.map(({ name }) => name).join(", ");
  const listed = names.length > NAMES_LENGTH ? `${names.slice(0, NAMES_LENGTH)}…` : names;
  return `Search your reference files (query), or read one (name, with page or part). Search before you answer what they may cover, and cite what you use by file name and page. They are: ${listed}`;
}

/** Gives the tool for the files of a turn's agent, if it has any. */
export function agentFileTools(
  tables: Tables<"agents" | "files">,
): (grant: Grant) => Promise<Tool[]> {
  const filesOf = async ({ agent, hiddenAgents }: Grant): Promise<FileRef[]> =>
    hiddenAgents.includes(agent.id) ? [] : tables.agents.files(agent.id);
  const tool = documentTool({ name: "agent_files", description: "" }, async (grant) =>
    (await filesOf(grant)).map((ref) => ({ ref, table: tables.files })),
  );

  // A result holds a picture itself. As a reference it would tie the agent's file to the thread,
  // and an incognito thread's store could not follow it.
  const run: Tool["run"] = async (input, context) => {
    const output = await tool.run(input, context);
    const content = output.content.map(async (block) => {
      if (block.type !== "image" || !block.file) return block;
      const { type, mimeType, file, page } = block;
      return { type, mimeType, data: await tables.files.base64(file.id, page) };
    });
    return { ...output, content: await Promise.all(content) };
  };

  return async (grant) => {
    const files = await filesOf(grant);
    return files.length > 0 ? [{ ...tool, description: describe(files), run }] : [];
  };
}
