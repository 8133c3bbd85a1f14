import fs from "node:fs";
import path from "node:path";
import { attempt as tried } from "es-toolkit";
import JSON5 from "json5";
import { z } from "zod";
import { newJob } from "../../config/cron-job";
import { type Config, agentIds } from "../../config/schema";
import { GatewayError } from "../../core/errors";
import { LIMITS } from "../../core/limits";
import { type Phrase, phrase, verbatim } from "../../core/phrase";
import { uuidOf } from "../../core/secrets";
import { oneLine } from "../../core/text";
import { type Fields, fieldsOf, idOf, parseFields, stringOf, timeOf } from "../fields";
import { type Job, attempt } from "../report";
import { openCopy, scratchIn } from "./database";
import { decode } from "./source";

function readJobsFile(file: string): Fields[] {
  const text = decode(fs.readFileSync(file)).trim() || "[]";
  const [, value] = tried((): unknown => JSON5.parse(text));
  const jobs: unknown = Array.isArray(value) ? value : fieldsOf(value).jobs;
  if (Array.isArray(jobs)) return jobs.map(fieldsOf);
  throw new GatewayError(
    "bad_request",
    phrase("It is not a list of cron jobs, so none was imported."),
  );
}

async function readJobsTable(file: string, scratch: string): Promise<Fields[]> {
  try {
    const db = await openCopy(file, scratch);
    try {
      return db.cronJobs().map((row) => ({ id: row.job_id, ...parseFields(row.job_json) }));
    } finally {
      db.close();
    }
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

function scheduleOf(schedule: unknown): Fields {
  if (typeof schedule === "string") return { kind: "cron", expr: schedule };
  const { kind, at, atMs, everyMs, expr, cron, tz } = fieldsOf(schedule);
  const implied = (at ?? atMs) ? "at" : everyMs ? "every" : "cron";
  return {
    kind: kind ?? implied,
    at: timeOf(at ?? atMs),
    everyMs,
    expr: expr ?? cron,
    tz: tz || undefined,
  };
}

/** Earlier releases keep it in the payload. A webhook is no recipient that Tacet has. */
function deliveryOf({ delivery, payload }: Fields): unknown {
  const { mode, deliver, channel, provider, to, threadId } = fieldsOf(delivery ?? payload);
  const isSent = delivery ? mode !== "none" && mode !== "webhook" : (deliver ?? to);
  if (!isSent) return "none";
  const id = stringOf(channel ?? provider).toLowerCase();
  if (!id || id === "last" || !to) return "last";
  const address = idOf(to)
    .replace(`${id}:`, "")
    .replace(/^(user|channel|group):/, "");
  const [peer, topic = idOf(threadId)] = address.split(":topic:");
  return { channel: id, to: peer, threadId: topic || undefined };
}

function settingsOf(job: Fields): Fields {
  const { kind, text, message, model, timeoutSeconds } = fieldsOf(job.payload);
  const isMain = job.sessionTarget ? job.sessionTarget === "main" : kind === "systemEvent";
  return {
    name: oneLine(stringOf(job.name), LIMITS.labelLength) || idOf(job.id ?? job.jobId),
    agentId: stringOf(job.agentId).toLowerCase() || undefined,
    // Both gateways may still run, and the job would be done twice.
    enabled: false,
    schedule: scheduleOf(job.schedule),
    target: isMain ? "main" : "isolated",
    message: message ?? text,
    model: model || null,
    timeoutSeconds: newJob.shape.timeoutSeconds.safeParse(timeoutSeconds).data,
    delivery: isMain ? "none" : deliveryOf(job),
  };
}

/** Adds a directory's cron jobs, switched off. One that Tacet has already is left as it is. */
export async function importCronJobs(
  { deps, dryRun, problems }: Job,
  dir: string,
  config: Config,
): Promise<{ found: number; added: string[] }> {
  const { store, state, clock } = deps;
  const readers = {
    [path.join(dir, "state", "openclaw.sqlite")]: (file: string) =>
      readJobsTable(file, scratchIn(state)),
    [path.join(dir, "cron", "jobs.json")]: readJobsFile,
  };
  const seen = new Set<string>();
  const added: string[] = [];
  for (const [file, read] of Object.entries(readers)) {
    if (!fs.existsSync(file)) continue;
    for (const job of (await attempt(file, problems, () => read(file))) ?? []) {
      const given = settingsOf(job);
      const report = (message: Phrase): void => void problems.push({ file, message });
      const name = JSON.stringify(given.name);
      const { data: settings, error } = newJob.safeParse(given);
      if (!settings) {
        const fields = error.issues.map((issue) => z.core.toDotPath(issue.path)).join(", ");
        report(
          verbatim(
            `The cron job ${name} was left out, as Tacet cannot use these fields: ${fields}.`,
          ),
        );
        continue;
      }
      // Its runs' sessions have the id in their keys.
      const written = idOf(job.id ?? job.jobId);
      const id = /^[\w-]{1,64}$/.test(written) ? written : uuidOf(written || JSON.stringify(given));
      const isKnown = seen.has(id) || (await store.cronJobs.find(id));
      seen.add(id);
      if (isKnown) continue;

      if (!agentIds(config).includes(settings.agentId)) {
        report(
          verbatim(
            `The cron job ${name} names an agent that Tacet lacks. Choose one before it runs.`,
          ),
        );
      }
      if (fieldsOf(job.delivery).mode === "webhook") {
        report(verbatim(`The cron job ${name} called a webhook. In Tacet it delivers nothing.`));
      }
      // An interval counts from this time.
      const anchor = timeOf(fieldsOf(job.schedule).anchorMs ?? job.createdAtMs) ?? clock.now();
      if (!dryRun)
        await store.cronJobs.add({ ...settings, id, nextRunAt: null, createdAt: anchor });
      added.push(settings.name);
    }
  }
  return { found: seen.size, added };
}
