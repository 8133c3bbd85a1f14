import type { ConfigFile } from "../../config/file";
import { GatewayError } from "../../core/errors";
import { DEFAULT_AGENT } from "../../core/keys";
import { phrase } from "../../core/phrase";
import type { Contents, ImportedSession, Job, Progress } from "../report";
import { importConfig } from "./config-file";
import { importCronJobs } from "./cron";
import { importAgent } from "./directory";
import { foldersAt } from "./folders";
import { updateManifest } from "./manifest";
import { copyWorkspace } from "./memory";

/** Imports an OpenClaw state directory, and never changes it. */
export async function* importDirectory(
  job: Job,
  source: string,
  ownerId: string | null,
  configFile: ConfigFile,
): AsyncGenerator<Progress, Partial<Contents>> {
  const folders = foldersAt(source);
  const agentIds = folders.map(({ agentId }) => agentId);
  // First, because the keys of linked senders depend on it.
  const converted = await importConfig(job, source, agentIds, configFile);
  const config = converted?.config ?? job.deps.config();
  const cron = await importCronJobs(job, source, config);
  if (folders.length === 0 && !converted && cron.found === 0 && job.problems.length === 0) {
    throw new GatewayError(
      "bad_request",
      phrase(
        "{source} is not an OpenClaw state directory: it has no agents folder, sessions.json or openclaw.json.",
        { source },
      ),
    );
  }
  if (!job.dryRun) {
    updateManifest(
      job.deps.state,
      (manifest) => (manifest.sources = [...new Set([...manifest.sources, source])]),
    );
  }

  let [sessions, files]: [ImportedSession[], string[]] = [[], []];
  for (const folder of folders) {
    const agent = yield* importAgent(job, folder, { ownerId, config });
    sessions = sessions.concat(agent.sessions);
    files = files.concat(agent.archives);
  }
  for (const agentId of new Set([DEFAULT_AGENT, ...agentIds])) {
    files = files.concat(await copyWorkspace(job, source, agentId));
  }
  const hasSettings = converted !== null && !converted.isEmpty;
  const hasHistory = sessions.some(({ entries }) => entries > 0);
  return {
    sessions,
    files,
    config: converted?.report ?? null,
    cronJobs: cron.added,
    foundNothing: !hasHistory && !hasSettings && files.length + cron.found === 0,
  };
}
