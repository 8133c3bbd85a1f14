import { pick } from "es-toolkit";
import type { CodexConfig } from "../../config/models";
import { GatewayError, codeOf } from "../../core/errors";
import type { Message } from "../../core/messages";
import { VERSION } from "../../core/package";
import { ModelError } from "../../models/failure";
import type { Call, Parts } from "../../models/providers";
import { AppServer, CodexFault } from "./app-server";
import { toInput, toItem } from "./items";
import { type Notification, readTurn } from "./notifications";

/** Its shell can print its environment, so the gateway's other secrets stay out of it. */
const INHERITED = ["PATH", "HOME", "LANG", "CODEX_HOME", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"];

const OWN_TOOLS =
  "Of the tools named above you have none. Use your own: the working directory is your workspace.";

const NO_SHELL = {
  "features.shell_tool": false,
  "features.view_image": false,
  web_search: "disabled",
};

/** Sub-agents and goals are kept apart from the thread, whatever becomes of it. */
const NO_RECORDS = { "features.multi_agent": false, "features.goals": false };

interface Thread {
  id: string;
  /** The messages that it does not hold yet. */
  unseen: Message[];
}

/**
 * Each reply is marked with its thread. Like a signature, the mark is left out once the history
 * before it has changed, so a compaction leads to a new thread. A fork's copy is not its own.
 */
function markedThread({ request: { messages }, session }: Call): Thread | undefined {
  const markOf = (message?: Message): Record<string, unknown> | undefined =>
    message?.role === "assistant"
      ? message.content.findLast((block) => block.replay?.codex)?.replay?.codex
      : undefined;
  const at = messages.findLastIndex(markOf);
  const mark = markOf(messages[at]);
  if (mark?.sessionId !== session.sessionId) return undefined;
  return { id: String(mark.threadId), unseen: messages.slice(at + 1) };
}

async function openThread(
  server: AppServer<Notification>,
  call: Call,
  settings: object,
  ephemeral: boolean,
): Promise<Thread> {
  const marked = ephemeral ? undefined : markedThread(call);
  if (marked) {
    const resumed = await server
      .request("thread/resume", { ...settings, threadId: marked.id, excludeTurns: true })
      .catch(() => undefined);
    if (resumed) return marked;
  }
  const params = { ...settings, ephemeral };
  const { thread } = await server.request<{ thread: { id: string } }>("thread/start", params);
  return { id: thread.id, unseen: call.request.messages };
}

function explainFault({ model }: Call, { command }: CodexConfig, error: unknown): unknown {
  if (error instanceof CodexFault) {
    return new ModelError(model, { kind: "server", message: error.message });
  }
  if (error instanceof GatewayError || !(error instanceof Error && "syscall" in error))
    return error;
  const message = `"${command}" could not be started (${codeOf(error)})`;
  return new ModelError(model, { kind: "not_installed", message });
}

/**
 * One call, in a process of its own, so that an incognito thread outlasts no turn. Only a turn of
 * the conversation gets a shell: a summary has no need of one.
 */
export async function* streamCodex(
  call: Call,
  config: CodexConfig,
  { cwd, isTurn }: { cwd: string; isTurn: boolean },
): Parts {
  const { model, request, session, signal } = call;
  signal.throwIfAborted();
  const env = { ...pick(call.env, INHERITED), ...config.env };
  const server = new AppServer<Notification>(config.command, env, cwd);
  const stop = (): void => void server.close();
  signal.addEventListener("abort", stop);
  try {
    await server.request("initialize", {
      clientInfo: { name: "tacet", version: VERSION },
      capabilities: { experimentalApi: true },
    });
    server.send({ method: "initialized" });

    const ephemeral = session.incognito || !isTurn;
    const settings = {
      model: model.id,
      cwd,
      config: { ...model.params, ...(ephemeral && NO_RECORDS), ...(!isTurn && NO_SHELL) },
      approvalPolicy: "never",
      ...(isTurn
        ? { sandbox: config.sandbox, developerInstructions: `${request.system}\n\n${OWN_TOOLS}` }
        : { sandbox: "read-only", baseInstructions: request.system }),
    };
    const { id: threadId, unseen } = await openThread(server, call, settings, ephemeral);
    const items = unseen.slice(0, -1).map(toItem);
    if (items.length > 0) await server.request("thread/inject_items", { threadId, items });
    await server.request("turn/start", { threadId, input: unseen.slice(-1).flatMap(toInput) });

    const mark = ephemeral ? undefined : { codex: { threadId, sessionId: session.sessionId } };
    yield* readTurn(model, server.notifications, threadId, mark);
  } catch (error) {
    throw explainFault(call, config, error);
  } finally {
    signal.removeEventListener("abort", stop);
    await server.close();
  }
}
