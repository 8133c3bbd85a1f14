import { type AgentSources, agentsFor } from "../access/agents";
import type { WriteGate } from "../access/write-gate";
import type { State } from "../config/state";
import { type Actor, isAdmin } from "../core/actor";
import { GatewayError } from "../core/errors";
import { sha256 } from "../core/secrets";
import type { Audit } from "../people/audit";
import { INSTRUCTIONS_FILE, isMemoryFile, memoryFiles } from "./notes";
import type { Workspace } from "./workspace";
import { agentWorkspace, personWorkspace } from "./workspaces";

/** The person's own workspace with an agent, or the agent's. Nobody can name another person's. */
export interface Place {
  agentId: string;
  owner: "me" | "agent";
}

export interface MemoryFile {
  content: string;
  /** Changes with the content. */
  version: string;
}

const toFile = (content: string): MemoryFile => ({ content, version: sha256(content) });

interface Dependencies extends AgentSources {
  state: State;
  gate: WriteGate;
  audit: Audit;
}

/** People's reading and editing of memory files. */
export class MemoryEditor {
  constructor(private readonly deps: Dependencies) {}

  list(actor: Actor, place: Place): string[] {
    const files = memoryFiles(this.open(actor, place));
    return place.owner === "agent" ? [INSTRUCTIONS_FILE, ...files] : files;
  }

  /** A file that does not exist yet is empty. */
  read(actor: Actor, place: Place, path: string): MemoryFile {
    return toFile(this.open(actor, place, path).read(path) ?? "");
  }

  /** With the `version` that was read, refuses to overwrite what the agent has written since. */
  async write(
    actor: Actor,
    place: Place,
    { path, content, version }: { path: string; content: string; version?: string },
  ): Promise<MemoryFile> {
    if (version !== undefined && version !== this.read(actor, place, path).version) {
      throw new GatewayError(
        "conflict",
        `${path} has changed since you opened it. Copy your text, then discard to see the new version.`,
      );
    }
    const { gate, audit } = this.deps;
    await gate.pass(actor.personId, async () => {
      this.open(actor, place, path).write(path, content);
      if (place.owner === "agent") await audit.record(actor, "agent.edit", place.agentId);
    });
    return toFile(content);
  }

  private open(actor: Actor, { agentId, owner }: Place, path?: string): Workspace {
    const { state } = this.deps;
    if (!agentsFor(this.deps, actor).some(({ id }) => id === agentId)) {
      throw new GatewayError("not_found", "There is no such agent.");
    }
    const isInstructions = owner === "agent" && path === INSTRUCTIONS_FILE;
    if (path !== undefined && !isInstructions && !isMemoryFile(path)) {
      throw new GatewayError("bad_request", "Memory is MEMORY.md and the .md files in memory/.");
    }
    if (owner === "agent") {
      if (isAdmin(actor)) return agentWorkspace(state, agentId);
      throw new GatewayError("forbidden", "Only admins may open the agent's own files.");
    }
    if (actor.personId !== null) return personWorkspace(state, agentId, actor.personId);
    throw new GatewayError("bad_request", "The command line has no memory of its own.");
  }
}
