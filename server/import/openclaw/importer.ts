import fs from "node:fs";
import path from "node:path";
import type { ConfigFile } from "../../config/file";
import { GatewayError } from "../../core/errors";
import { DEFAULT_AGENT } from "../../core/keys";
import { hold } from "../../maintenance/hold";
import {
  type ImportDependencies,
  type ImportedSession,
  type Job,
  type Problem,
  type Progress,
  unreadable,
} from "../report";
import { type ConfigReport, importConfig } from "./config-file";
import { importConversation } from "./conversation";
import { importAgent } from "./directory";
import { INDEX_FILE, foldersAt } from "./folders";
import { updateManifest } from "./manifest";
import { copyWorkspace } from "./memory";
import { readThread } from "./single-file";

export interface ImportRequest {
  /** Absolute. */
  path: string;
  ownerId: string | null;
  dryRun: boolean;
}

export interface ImportReport {
  dryRun: boolean;
  sessions: ImportedSession[];
  problems: Problem[];
  /** Archives and workspace files that were copied, from the state directory. */
  files: string[];
  config: ConfigReport | null;
}

type Contents = Omit<ImportReport, "dryRun" | "problems">;

async function importFile(job: Job, { path: file, ownerId }: ImportRequest): Promise<Contents> {
  const thread = await readThread(job, file, ownerId).catch((cause: unknown) => {
    const reason = unreadable(cause);
    if (cause instanceof GatewayError || !reason) throw cause;
    throw new GatewayError("bad_request", `${file}: ${reason}`, { cause });
  });
  const session = await importConversation(job, thread);
  // A thread can expire only under this setting, so otherwise maintenance need not wait.
  const { config, state } = job.deps;
  if (session.created && !job.dryRun && config().session.maintenance.conversations === "prune") {
    hold(state);
  }
  return { sessions: [session], files: [], config: null };
}

async function* importDirectory(
  job: Job,
  { path: source, ownerId }: ImportRequest,
  configFile: ConfigFile,
): AsyncGenerator<Progress, Contents> {
  const folders = foldersAt(source);
  const agentIds = folders.map(({ agentId }) => agentId);
  // First, because the keys of linked senders depend on it.
  const converted = await importConfig(job, source, agentIds, configFile);
  if (folders.length === 0 && !converted && job.problems.length === 0) {
    throw new GatewayError(
      "bad_request",
      `${source} is not an OpenClaw state directory: it has no agents folder, sessions.json or openclaw.json.`,
    );
  }
  if (!job.dryRun) {
    updateManifest(
      job.deps.state,
      (manifest) => (manifest.sources = [...new Set([...manifest.sources, source])]),
    );
  }

  const config = converted?.config ?? job.deps.config();
  let [sessions, files]: [ImportedSession[], string[]] = [[], []];
  for (const folder of folders) {
    const agent = yield* importAgent(job, folder, { ownerId, config });
    sessions = sessions.concat(agent.sessions);
    files = files.concat(agent.archives);
  }
  for (const agentId of new Set([DEFAULT_AGENT, ...agentIds])) {
    files = files.concat(await copyWorkspace(job, source, agentId));
  }
  return { sessions, files, config: converted?.report ?? null };
}

/** Imports a transcript or an OpenClaw state directory, and never changes either. */
export async function* runImport(
  deps: ImportDependencies,
  request: ImportRequest,
  configFile: ConfigFile,
): AsyncGenerator<Progress, ImportReport> {
  const { path: source, dryRun } = request;
  if (!fs.existsSync(source)) throw new GatewayError("not_found", `${source} does not exist.`);
  const stat = fs.statSync(source);
  if (!stat.isFile() && !stat.isDirectory()) {
    throw new GatewayError(
      "bad_request",
      `${source} is read twice, so it must be a file or a folder.`,
    );
  }
  const job: Job = { deps, dryRun, problems: [] };
  const isTranscript = stat.isFile() && path.basename(source) !== INDEX_FILE;
  const contents = isTranscript
    ? await importFile(job, request)
    : yield* importDirectory(job, request, configFile);
  return { dryRun, ...contents, problems: job.problems };
}
