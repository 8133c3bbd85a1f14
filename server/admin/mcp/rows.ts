import { pick } from "es-toolkit";
import type { ApprovalPolicy, McpServerConfig, Openness } from "../../config/tools";
import { oneLine } from "../../core/text";
import type { Definition } from "../../tools/mcp/catalog";
import type { ListedTool } from "../../tools/mcp/connection";
import type { McpStatus } from "../../tools/mcp/link";
import { approvalReason, isEnabled } from "../../tools/mcp/servers";
import type { Written } from "./edits";

/** How a server stands for one person. */
export interface LinkState {
  /** Null for a server without a sign-in. */
  signedIn: boolean | null;
  status: McpStatus;
  /** Missing until the server has listed them. */
  listed?: ListedTool[];
}

export interface OfferedServer extends Omit<LinkState, "listed"> {
  name: string;
  /** How many tools it puts into a request, once that is known. */
  toolCount: number | null;
  on: boolean;
}

interface ToolRow {
  name: string;
  description: string;
  readOnly: boolean;
  enabled: boolean;
  /** Its own setting, if it has one. */
  approval: ApprovalPolicy | null;
  asks: boolean;
}

/** Of variables and headers there are only the names, since the values are secrets. */
interface Settings
  extends Openness, Pick<McpServerConfig, "command" | "args" | "url" | "approval"> {
  env: string[];
  headers: string[];
  oauth: { clientId?: string; scope?: string; hasSecret: boolean } | null;
}

export interface ServerRow extends Omit<OfferedServer, "on"> {
  id: string;
  own: boolean;
  tools: ToolRow[];
  /** Only for those who may change them. */
  settings: Settings | null;
}

export const offeredRow = (
  server: Definition,
  { listed, ...state }: LinkState,
): Omit<OfferedServer, "on"> => ({
  ...state,
  name: server.name,
  toolCount: listed?.filter((tool) => isEnabled(server, tool)).length ?? null,
});

const settingsOf = ({ config }: Definition, written: Written): Settings => ({
  ...pick(config, ["approval", "roles", "groups", "people", "allowChannels", "allowHooks"]),
  ...pick(written, ["command", "url"]),
  args: written.args ?? [],
  env: Object.keys(config.env),
  headers: Object.keys(config.headers),
  oauth: written.oauth
    ? { ...pick(written.oauth, ["clientId", "scope"]), hasSecret: !!written.oauth.clientSecret }
    : null,
});

export const serverRow = (server: Definition, state: LinkState, written?: Written): ServerRow => ({
  ...offeredRow(server, state),
  id: server.id,
  own: server.ownerId !== null,
  tools: (state.listed ?? []).map((tool) => ({
    name: tool.name,
    description: oneLine(tool.description, 300),
    readOnly: tool.annotations.readOnlyHint,
    enabled: isEnabled(server, tool),
    approval: server.config.tools[tool.name]?.approval ?? null,
    asks: approvalReason(server, tool) !== undefined,
  })),
  settings: written ? settingsOf(server, written) : null,
});
