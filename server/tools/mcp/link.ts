import { setTimeout as sleep } from "node:timers/promises";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { Clock } from "../../core/clock";
import { GatewayError, asRefusal, explain } from "../../core/errors";
import type { Log } from "../../core/log";
import { type Phrase, phrase } from "../../core/phrase";
import type { Definition } from "./catalog";
import type { ListedTool, McpConnection } from "./connection";

/** How long turns wait for a server's first list of tools. */
const FIRST_WAIT_MS = 10_000;
const RETRY_MS = 30_000;

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** What was last seen of a server. `unused` is all that is known of one that nobody has needed. */
export type McpStatus =
  { state: "unused" | "connecting" | "connected" } | { state: "failed"; cause: Phrase };

interface Dependencies {
  clock: Clock;
  log: Log;
}

/** A server as one person, or everyone, reaches it. Its tools stay on offer while it is down. */
export class McpLink {
  /** The last connection that opened, and the newest, which may still be opening. */
  private known?: McpConnection;
  private latest?: McpConnection;
  private opening?: Promise<McpConnection>;
  /** Why the last attempt to open one failed. */
  private failure?: GatewayError;
  private retryAt = 0;
  private usedAt: number;
  private isStopped = false;
  private readonly firstAttempt: Promise<unknown>;

  constructor(
    private readonly deps: Dependencies,
    readonly server: Definition,
    /** Whose own connection it is, if anyone's. */
    readonly personId: string | null,
    private readonly fetch: Fetch,
  ) {
    this.usedAt = deps.clock.now();
    const timeout = sleep(FIRST_WAIT_MS, undefined, { ref: false });
    this.firstAttempt = Promise.race([this.connect().catch(() => {}), timeout]);
  }

  get status(): McpStatus {
    const failure = this.failure ?? this.known?.failure;
    if (failure) return { state: "failed", cause: failure.phrase };
    return { state: this.known ? "connected" : "connecting" };
  }

  get knownTools(): ListedTool[] | undefined {
    return this.known?.tools;
  }

  async tools(): Promise<ListedTool[]> {
    await this.firstAttempt;
    const isDue = this.status.state === "failed" && this.deps.clock.now() >= this.retryAt;
    if (isDue) this.connect().catch(() => {});
    return this.knownTools ?? [];
  }

  async call(tool: ListedTool, input: unknown, signal: AbortSignal): Promise<CallToolResult> {
    this.usedAt = this.deps.clock.now();
    const attempt = async () => (await this.connect()).call(tool, input, signal);
    // If the server has ended the session, the second attempt starts a new one.
    const result = (await attempt()) ?? (await attempt());
    if (result) return result;
    throw new GatewayError(
      "unavailable",
      phrase("The MCP server refused the call in a new session too."),
    );
  }

  /** Tries the server now, after which `status` says how that went. */
  async test(): Promise<void> {
    if (this.known && !this.known.isClosed) await this.known.check();
    await this.connect().catch(asRefusal);
  }

  /** The next call opens the connection again. */
  async closeIfUnusedSince(time: number): Promise<void> {
    if (this.usedAt <= time && this.known?.isIdle && !this.known.isClosed) await this.known.close();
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
    const { clock, log } = this.deps;
    // Loaded all at once, these would hold the gateway up.
    await import("@modelcontextprotocol/sdk/types.js");
    await import("@modelcontextprotocol/sdk/validation/ajv");
    const { McpConnection } = await import("./connection");
    if (this.isStopped)
      throw new GatewayError("unavailable", phrase("The MCP server has been changed."));
    const connection = (this.latest = new McpConnection(this.server.config, this.fetch));
    this.retryAt = clock.now() + RETRY_MS;
    try {
      await connection.open();
      this.failure = undefined;
      return (this.known = connection);
    } catch (error) {
      this.retryAt = clock.now() + RETRY_MS;
      this.failure = asRefusal(error);
      // Nothing of any conversation has been sent yet, so the reason can be logged and shown.
      log.warn({ server: this.server.name, reason: explain(error) }, "MCP server is unavailable");
      throw error;
    }
  }
}
