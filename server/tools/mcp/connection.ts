import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { FetchLike } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  type CallToolResult,
  CallToolResultSchema,
  CreateTaskResultSchema,
  ErrorCode,
  McpError,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { McpServerConfig } from "../../config/tools";
import { GatewayError } from "../../core/errors";
import { VERSION } from "../../core/package";
import { type Phrase, phrase } from "../../core/phrase";
import { oneLine } from "../../core/text";
import { safeCauseOf } from "./failures";

const MAX_TOOL_PAGES = 20;
const MAX_TOOLS = 1000;

/** Only what Tacet uses. The SDK's own check fails a whole list over one tool's odd schema. */
const listedTool = z.object({
  name: z.string().min(1).max(256),
  description: z.string().catch(""),
  inputSchema: z.looseObject({}).catch({}),
  annotations: z.object({ readOnlyHint: z.boolean() }).catch({ readOnlyHint: false }),
  execution: z.object({ taskSupport: z.string() }).catch({ taskSupport: "forbidden" }),
});
const toolPage = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });
export type ListedTool = z.output<typeof listedTool>;

/** One connection to an MCP server. It closes itself when the server stops answering. */
export class McpConnection {
  tools: ListedTool[] = [];
  isClosed = false;
  /** Why it closed, unless that was asked for or the server only ended its session. */
  failure?: GatewayError;
  private readonly client = new Client({ name: "tacet", version: VERSION });
  private readonly timeout: number;
  private isProbing = false;
  private calls = 0;

  constructor(
    private readonly config: McpServerConfig,
    private readonly fetch: FetchLike,
  ) {
    this.timeout = config.timeoutSeconds * 1000;
  }

  get isIdle(): boolean {
    return this.calls === 0;
  }

  async open(): Promise<void> {
    const { client, timeout, fetch } = this;
    const { command = "", args, env, cwd, url, headers } = this.config;
    // What a server prints can quote its input, so it never reaches the gateway's log.
    const transport = url
      ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers }, fetch })
      : new StdioClientTransport({ command, args, env, cwd, stderr: "ignore" });
    client.onclose = () => {
      if (!this.isClosed)
        this.failure = unavailable(phrase("The MCP server closed the connection."));
      this.isClosed = true;
    };
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => this.listTools());
    try {
      await client.connect(transport, { timeout });
      await this.listTools();
    } catch (error) {
      void this.close();
      const hasQuit =
        error instanceof McpError && error.code === Number(ErrorCode.ConnectionClosed);
      throw hasQuit
        ? unavailable(phrase("The MCP server quit before it answered."))
        : this.explain(error);
    }
    // Over HTTP, a server that dies in mid-call shows only as an error on a stream.
    client.onerror = () => void this.probe();
  }

  /** Null if the server has ended this session, and so refused the call without running it. */
  async call(tool: ListedTool, input: unknown, stop: AbortSignal): Promise<CallToolResult | null> {
    const { client } = this;
    const params = { name: tool.name, arguments: input as Record<string, unknown> };
    const request = { method: "tools/call", params } as const;
    // The SDK leaves its listener on the signal, and would cancel finished calls with the turn.
    const options = () => ({ timeout: this.timeout, signal: AbortSignal.any([stop]) });
    const takesTasks = client.getServerCapabilities()?.tasks?.requests?.tools?.call;
    let taskId: string | undefined;
    this.calls++;
    try {
      if (tool.execution.taskSupport !== "required" || !takesTasks) {
        return await client.request(request, CallToolResultSchema, options());
      }
      const asTask = { ...options(), task: {} };
      ({ taskId } = (await client.request(request, CreateTaskResultSchema, asTask)).task);
      // The server holds this request until the task has ended.
      return await client.experimental.tasks.getTaskResult(taskId, CallToolResultSchema, options());
    } catch (error) {
      if (taskId) client.experimental.tasks.cancelTask(taskId).catch(() => {});
      stop.throwIfAborted();
      if (!taskId && this.endsSession(error)) return null;
      void this.probe();
      throw this.explain(error);
    } finally {
      if (--this.calls === 0 && this.isClosed) void this.close();
    }
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.client.close();
  }

  /** Asks the server whether it is still there. */
  async check(): Promise<void> {
    try {
      await this.client.ping({ timeout: this.timeout });
    } catch (error) {
      if (this.isClosed || this.endsSession(error)) return;
      this.failure = this.explain(error);
      await this.close();
    }
  }

  private async listTools(): Promise<void> {
    const listed: unknown[] = [];
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < MAX_TOOL_PAGES); page++) {
      const { tools, nextCursor } = await this.client.request(
        { method: "tools/list", params: { cursor } },
        toolPage,
        { timeout: this.timeout },
      );
      listed.push(...tools.slice(0, MAX_TOOLS - listed.length));
      cursor = nextCursor ?? undefined;
    }
    this.tools = listed.flatMap((tool) => listedTool.safeParse(tool).data ?? []);
  }

  private async probe(): Promise<void> {
    if (this.isProbing || this.isClosed) return;
    this.isProbing = true;
    await this.check();
    this.isProbing = false;
  }

  /**
   * The protocol answers 404 for a session that has ended, and its reference server 400. Calls that
   * are under way are left to get that answer too, so that they can be made again.
   */
  private endsSession(error: unknown): boolean {
    const status = error instanceof StreamableHTTPError ? error.code : undefined;
    if (!this.client.transport?.sessionId || (status !== 404 && status !== 400)) return false;
    this.isClosed = true;
    if (this.isIdle) void this.close();
    return true;
  }

  private explain(error: unknown): GatewayError {
    if (error instanceof GatewayError) return error;
    if (error instanceof StreamableHTTPError) {
      const { code = -1 } = error;
      if (code < 0) return unavailable(phrase("The MCP server does not speak MCP."), error);
      const message =
        code === 401
          ? phrase("The MCP server answered HTTP 401, so it needs a sign-in or another token.")
          : phrase("The MCP server answered HTTP {code}.", { code });
      return unavailable(message, error);
    }
    if (!(error instanceof McpError)) {
      const cause = safeCauseOf(error);
      const message =
        cause === "ENOENT"
          ? phrase("The MCP server could not start: its command was not found (ENOENT).")
          : phrase("The MCP server could not be reached ({cause}).", { cause });
      return unavailable(message, error);
    }
    const causes: Record<number, Phrase> = {
      [ErrorCode.RequestTimeout]: phrase(
        "The MCP server did not answer within {seconds} seconds.",
        { seconds: this.config.timeoutSeconds },
      ),
      [ErrorCode.ConnectionClosed]: phrase(
        "The MCP server closed the connection, so the outcome is unknown.",
      ),
    };
    const answer = phrase("The MCP server answered: {words}.", {
      words: oneLine(error.message, 500),
    });
    return unavailable(causes[error.code] ?? answer, error);
  }
}

const unavailable = (message: Phrase, cause?: unknown): GatewayError =>
  new GatewayError("unavailable", message, { cause });
