import fs from "node:fs";
import os from "node:os";
import { pick } from "es-toolkit";
import type { Access } from "../../access/access";
import { type Audience, isOpenTo } from "../../access/audience";
import type { Environment } from "../../config/load";
import type { GetConfig } from "../../config/schema";
import type { State } from "../../config/state";
import { GatewayError, codeOf } from "../../core/errors";
import type { AssistantMessage } from "../../core/messages";
import { VERSION } from "../../core/package";
import type { Principals } from "../../core/run";
import type { Session } from "../../core/session";
import { grantedWorkspace } from "../../memory/workspaces";
import type { Attempt, ModelCalls } from "../../models/calls";
import type { Model } from "../../models/catalog";
import { cleanRequest } from "../../models/clean";
import { withEffort } from "../../models/effort";
import { ModelError } from "../../models/failure";
import type { CallOptions, Completer, ModelRequest } from "../../models/request";
import { AppServer, CodexFault } from "./app-server";
import { toInput, toItem } from "./items";
import { type Notification, readTurn } from "./notifications";
import { markOf, openThread, pathIdOf } from "./threads";

const PROXY = ["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"].flatMap((name) => [
  name,
  name.toLowerCase(),
]);

/** Its shell can print its environment, so the gateway's other secrets stay out of it. */
const INHERITED = ["PATH", "HOME", "LANG", "CODEX_HOME", ...PROXY];

const OWN_TOOLS =
  "Of the tools named above you have none. Use your own: the working directory is your workspace.";

const NO_SHELL = {
  "features.shell_tool": false,
  "features.view_image": false,
  web_search: "disabled",
};

/** Sub-agents and goals are kept apart from the thread, whatever becomes of it. */
const NO_RECORDS = { "features.multi_agent": false, "features.goals": false };

const SETTING_FOR: Partial<Record<Audience & string, string>> = {
  channel: "allowChannels",
  hook: "allowHooks",
};

/** Where Codex works, and what it may keep. */
interface Mode {
  cwd: string;
  hasShell: boolean;
  /** The session's path that Codex keeps a thread for. Without one it keeps nothing. */
  pathId?: string;
}

interface Dependencies {
  config: GetConfig;
  state: State;
  env: Environment;
  access: Access;
  calls: ModelCalls;
}

function explainFault(model: Model, command: string, error: unknown): unknown {
  if (error instanceof CodexFault) {
    return new ModelError(model, { kind: "server", message: error.message });
  }
  if (error instanceof GatewayError || !(error instanceof Error && "syscall" in error))
    return error;
  const message = `"${command}" could not be started (${codeOf(error)})`;
  return new ModelError(model, { kind: "not_installed", message });
}

/** Runs Codex. Each request has a process of its own, so an incognito thread outlasts no turn. */
export class CodexClient implements Completer {
  /** For a turn of the conversation. */
  readonly withShell: Completer = { complete: (...call) => this.ask(true, ...call) };

  constructor(private readonly deps: Dependencies) {}

  /** A summary or a connection test has no need of a shell. */
  complete(model: Model, request: ModelRequest, options: CallOptions): Promise<AssistantMessage> {
    return this.ask(false, model, request, options);
  }

  private async ask(
    hasShell: boolean,
    model: Model,
    request: ModelRequest,
    options: CallOptions,
  ): Promise<AssistantMessage> {
    const { session, principals } = options;
    const cwd = session ? await this.workspaceFor(session, principals) : os.tmpdir();
    const pathId = hasShell && session && !session.incognito ? pathIdOf(session) : undefined;
    const filled = await this.deps.calls.withFiles(request, options);
    return this.deps.calls.supervise(model, request, options, (attempt) =>
      this.converse(
        withEffort(model, request.effort),
        cleanRequest(filled, []),
        { cwd, hasShell, pathId },
        attempt,
      ),
    );
  }

  /** Codex's shell can read the whole state directory, so it is granted as an MCP server is. */
  private async workspaceFor(session: Session, principals: Principals): Promise<string> {
    const { config, state, access } = this.deps;
    const grant = await access.grant(session, principals);
    const refused = grant.audiences.find((each) => !isOpenTo(each, config().models.codex));
    if (refused) {
      const message = `Codex has a shell on the gateway's machine, so it is not open to this chat. Choose another model, or ask an admin to set models.codex.${(typeof refused === "string" && SETTING_FOR[refused]) || "roles"}.`;
      throw new GatewayError("forbidden", message);
    }
    const { root } = grantedWorkspace(state, grant);
    fs.mkdirSync(root, { recursive: true });
    return root;
  }

  private async converse(
    model: Model,
    { system, messages }: ModelRequest,
    { cwd, hasShell, pathId }: Mode,
    attempt: Attempt,
  ): Promise<AssistantMessage> {
    const { command, sandbox, env } = this.deps.config().models.codex;
    const server = new AppServer<Notification>(
      command,
      { ...pick(this.deps.env, INHERITED), ...env },
      cwd,
    );
    const stop = (): void => void server.close();
    attempt.signal.addEventListener("abort", stop);
    try {
      await server.request("initialize", {
        clientInfo: { name: "tacet", version: VERSION },
        capabilities: { experimentalApi: true },
      });
      server.send({ method: "initialized" });

      const settings = {
        model: model.id,
        cwd,
        config: { ...model.params, ...(!pathId && NO_RECORDS), ...(!hasShell && NO_SHELL) },
        approvalPolicy: "never",
        ...(hasShell
          ? { sandbox, developerInstructions: `${system}\n\n${OWN_TOOLS}` }
          : { sandbox: "read-only", baseInstructions: system }),
      };
      const { id: threadId, unseen } = await openThread(server, messages, settings, pathId);
      const items = unseen.slice(0, -1).map(toItem);
      if (items.length > 0) await server.request("thread/inject_items", { threadId, items });
      await server.request("turn/start", { threadId, input: unseen.slice(-1).flatMap(toInput) });
      const mark = pathId === undefined ? undefined : markOf(threadId, pathId);
      return await readTurn(model, server.notifications, { threadId, mark }, attempt);
    } catch (error) {
      throw explainFault(model, command, error);
    } finally {
      attempt.signal.removeEventListener("abort", stop);
      await server.close();
    }
  }
}
