import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type Audience, isOpenTo } from "../access/audience";
import type { GetConfig } from "../config/schema";
import type { McpServerConfig } from "../config/tools";
import type { Clock } from "../core/clock";
import { explain } from "../core/errors";
import type { Log } from "../core/log";
import { textBlock } from "../core/messages";
import { cleanToolName } from "../models/clean";
import type { McpConnection } from "./mcp-connection";
import { toOutput } from "./mcp-output";
import type { Tool } from "./tool";

/** How long turns wait for a server's first list of tools. */
const FIRST_WAIT_MS = 10_000;
const RETRY_MS = 30_000;

interface Dependencies {
  config: GetConfig;
  clock: Clock;
  log: Log;
}

/** A configured server. Its tools stay on offer while it is down, and a call brings it back. */
class McpServer {
  /** The last connection that opened, and the newest, which may still be opening. */
  private known?: McpConnection;
  private latest?: McpConnection;
  private opening?: Promise<McpConnection>;
  private retryAt = 0;
  private isStopped = false;
  private readonly firstAttempt: Promise<unknown>;

  constructor(
    private readonly deps: Dependencies,
    private readonly name: string,
    readonly config: McpServerConfig,
  ) {
    const timeout = sleep(FIRST_WAIT_MS, undefined, { ref: false });
    this.firstAttempt = Promise.race([this.connect().catch(() => {}), timeout]);
  }

  async tools(): Promise<Tool[]> {
    await this.firstAttempt;
    if (!this.known && this.deps.clock.now() >= this.retryAt) this.connect().catch(() => {});
    const offered = this.known?.tools.filter(
      ({ name }) => this.config.tools[name]?.enabled ?? true,
    );
    return (offered ?? []).map(({ name, description, inputSchema, annotations }) => ({
      name: cleanToolName(`${this.name}__${name}`),
      description,
      parameters: inputSchema,
      risk: () => {
        const policy = this.config.tools[name]?.approval ?? this.config.approval;
        const reasons = {
          never: undefined,
          writes: annotations.readOnlyHint ? undefined : `It can change things in ${this.name}.`,
          always: "An admin has set this tool to ask every time.",
        };
        return { reason: reasons[policy], leavesThread: true };
      },
      run: async (input, { signal }) => {
        try {
          return toOutput(await (await this.connect()).call(name, input, signal));
        } catch (error) {
          signal.throwIfAborted();
          return { content: [textBlock(explain(error))], isError: true, outside: true };
        }
      },
    }));
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await this.latest?.close();
  }

  private async connect(): Promise<McpConnection> {
    if (this.known && !this.known.isClosed) return this.known;
    return (this.opening ??= this.open().finally(() => (this.opening = undefined)));
  }

  private async open(): Promise<McpConnection> {
    const { McpConnection } = await import("./mcp-connection");
    const connection = (this.latest = new McpConnection(this.config));
    if (this.isStopped) return connection;
    try {
      await connection.open();
      return (this.known = connection);
    } catch (error) {
      this.retryAt = this.deps.clock.now() + RETRY_MS;
      // Nothing of any conversation has been sent yet, so the reason can be logged.
      this.deps.log.warn(
        { server: this.name, reason: explain(error) },
        "MCP server is unavailable",
      );
      throw error;
    }
  }
}

/** The servers of `mcp.servers`. Each starts when a turn that may use it first needs its tools. */
export class McpServers {
  private readonly servers = new Map<string, McpServer>();

  constructor(private readonly deps: Dependencies) {}

  async toolsFor(audiences: Audience[], isWanted: (server: string) => boolean): Promise<Tool[]> {
    const configured = this.deps.config().mcp.servers;
    for (const [name, server] of this.servers) {
      if (isDeepStrictEqual(server.config, configured[name])) continue;
      this.servers.delete(name);
      void server.stop();
    }

    const lists = Object.entries(configured)
      .filter(([name]) => isWanted(name))
      .filter(([, config]) => audiences.every((audience) => isOpenTo(audience, config)))
      .map(([name, config]) => {
        const server = this.servers.get(name) ?? new McpServer(this.deps, name, config);
        this.servers.set(name, server);
        return server.tools();
      });
    return (await Promise.all(lists)).flat();
  }

  async stop(): Promise<void> {
    await Promise.all([...this.servers.values()].map((server) => server.stop()));
  }
}
