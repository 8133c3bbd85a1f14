import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  type CallToolResult,
  ErrorCode,
  McpError,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { McpServerConfig } from "../config/tools";
import { GatewayError, codeOf } from "../core/errors";
import { VERSION } from "../core/package";
import { oneLine } from "../core/text";

const MAX_TOOL_PAGES = 20;

/** Only what Tacet uses. The SDK's own check fails a whole list over one tool's odd schema. */
const listedTool = z.object({
  name: z.string().min(1),
  description: z.string().catch(""),
  inputSchema: z.looseObject({}).catch({}),
  annotations: z.object({ readOnlyHint: z.boolean() }).catch({ readOnlyHint: false }),
});
const toolPage = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });
export type ListedTool = z.output<typeof listedTool>;

/** One connection to an MCP server. It closes itself when the server stops answering. */
export class McpConnection {
  tools: ListedTool[] = [];
  isClosed = false;
  private readonly client = new Client({ name: "tacet", version: VERSION });
  private readonly timeout: number;
  private isProbing = false;

  constructor(private readonly config: McpServerConfig) {
    this.timeout = config.timeoutSeconds * 1000;
  }

  async open(): Promise<void> {
    const { client, timeout } = this;
    const { command = "", args, env, cwd, url, headers } = this.config;
    // What a server prints can quote its input, so it never reaches the gateway's log.
    const transport = url
      ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
      : new StdioClientTransport({ command, args, env, cwd, stderr: "ignore" });
    client.onclose = () => void (this.isClosed = true);
    try {
      await client.connect(transport, { timeout });
      await this.listTools();
    } catch (error) {
      void this.close();
      throw this.explain(error);
    }
    // Over HTTP, a server that dies in mid-call shows only as an error on a stream.
    client.onerror = () => void this.probe();
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.listTools());
  }

  async call(name: string, input: unknown, signal: AbortSignal): Promise<CallToolResult> {
    const call = { name, arguments: input as Record<string, unknown> };
    // The SDK leaves its listener on the signal, and would cancel finished calls with the turn.
    const options = { timeout: this.timeout, signal: AbortSignal.any([signal]) };
    try {
      return (await this.client.callTool(call, undefined, options)) as CallToolResult;
    } catch (error) {
      signal.throwIfAborted();
      void this.probe();
      throw this.explain(error);
    }
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.client.close();
  }

  private async listTools(): Promise<void> {
    const tools: ListedTool[] = [];
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < MAX_TOOL_PAGES); page++) {
      const listed = await this.client.request(
        { method: "tools/list", params: { cursor } },
        toolPage,
        { timeout: this.timeout },
      );
      tools.push(...listed.tools.flatMap((tool) => listedTool.safeParse(tool).data ?? []));
      cursor = listed.nextCursor ?? undefined;
    }
    this.tools = tools;
  }

  private async probe(): Promise<void> {
    if (this.isProbing || this.isClosed) return;
    this.isProbing = true;
    await this.client.ping({ timeout: this.timeout }).catch(() => this.close());
    this.isProbing = false;
  }

  private explain(error: unknown): GatewayError {
    const causes: Record<number, string> = {
      [ErrorCode.RequestTimeout]: `did not answer within ${this.config.timeoutSeconds} seconds`,
      [ErrorCode.ConnectionClosed]: "closed the connection, so the outcome is unknown",
    };
    // Other errors can quote the server's address or command line, which may hold a secret.
    const code = codeOf(error) ?? (error instanceof Error ? codeOf(error.cause) : undefined);
    const cause =
      error instanceof McpError
        ? (causes[error.code] ?? `answered: ${oneLine(error.message, 500)}`)
        : `could not be reached (${code ?? "no reason given"})`;
    return new GatewayError("unavailable", `The MCP server ${cause}.`, { cause: error });
  }
}
