import { z } from "zod";
import { type Tool, defineTool } from "./tool";
import { GatewayError } from "../core/errors";
import { isMemoryFile, searchMemory } from "../memory/notes";
import { readArguments, readFile } from "./files";
import { linesThatFit, pageOf } from "../context/pages";
import type { Reaches } from "./reach";
import { RESULTS, queryArgument } from "./recall";

/** Marks the files of the agent's own memory, which an admin's sessions may read. */
const AGENTS = "agent:";

export const memoryTools = (reaches: Reaches): Tool[] => [
  defineTool({
    name: "memory_search",
    description: "Search MEMORY.md and the daily notes.",
    input: z.object({ query: queryArgument }),
    async run({ query }, { session, window }) {
      const { workspace, agentMemory } = await reaches.of(session);
      const places = { "": workspace, ...(agentMemory && { [AGENTS]: agentMemory }) };
      const lines = (await searchMemory(places, query, RESULTS)).map(
        ({ path, offset, snippet }) => `[${path} offset ${offset}] ${snippet}`,
      );
      return linesThatFit(lines, window).join("\n") || "Nothing matches.";
    },
  }),
  defineTool({
    name: "memory_get",
    description: "Read a memory file.",
    input: readArguments,
    async run({ path, offset }, { session, window }) {
      const { workspace, agentMemory } = await reaches.of(session);
      const [place, name] = path.startsWith(AGENTS)
        ? [agentMemory, path.slice(AGENTS.length)]
        : [workspace, path];
      if (!place || !isMemoryFile(name)) {
        throw new GatewayError("not_found", "Memory is MEMORY.md and memory/YYYY-MM-DD.md.");
      }
      return pageOf(readFile(place, name), offset, window) || "The file is empty.";
    },
  }),
];
