import fs from "node:fs/promises";
import path from "node:path";
import { type Edit, requireLiteral } from "../../config/edit";
import type { ConfigFile } from "../../config/file";
import type { State } from "../../config/state";
import type { Actor } from "../../core/actor";
import type { Clock } from "../../core/clock";
import type { Log } from "../../core/log";
import type { Audit } from "../../people/audit";
import { backUpInChild } from "./child";
import { partialPrefix } from "./contents";
import { type BackupRecord, type GoodBackup, readRecord, stillThere, writeRecord } from "./record";

const HOUR_MS = 3_600_000;

/** What is left out stays as it is. The folder is the operator's to choose, so it is not here. */
export interface BackupForm {
  enabled?: boolean;
  everyHours?: number;
  keep?: number;
  /** Null ends encryption. */
  passphrase?: string | null;
}

export interface BackupStatus extends Required<Omit<BackupForm, "passphrase">> {
  directory: string;
  hasPassphrase: boolean;
  isRunning: boolean;
  last: GoodBackup | null;
  failure: BackupRecord["failure"];
}

interface Dependencies {
  configFile: ConfigFile;
  state: State;
  clock: Clock;
  log: Log;
  audit: Audit;
}

/** Makes backups when they are due, one at a time, and removes old ones after each good one. */
export class BackupSchedule {
  private readonly stopping = new AbortController();
  private record!: BackupRecord;
  private running?: Promise<void>;

  constructor(private readonly deps: Dependencies) {}

  async load(): Promise<void> {
    this.record = await readRecord(this.deps.state);
  }

  async status(): Promise<BackupStatus> {
    const { enabled, every, keep, directory, passphrase } = this.settings();
    const { record, running } = this;
    return {
      enabled,
      everyHours: every / HOUR_MS,
      keep,
      directory,
      hasPassphrase: passphrase !== undefined,
      isRunning: running !== undefined,
      last: (await stillThere(record)).at(-1) ?? null,
      failure: record.failure,
    };
  }

  /** Saving with backups on makes one at once, which shows whether the settings work. */
  async save(actor: Actor, { everyHours, ...form }: BackupForm): Promise<BackupStatus> {
    const edits: Edit[] = Object.entries({ ...form, every: everyHours && `${everyHours}h` })
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => ({ path: ["backup", key], value: value ?? undefined }));
    requireLiteral(edits);
    this.deps.configFile.edit(edits);
    await this.deps.audit.record(actor, "backup.change", null);
    if (this.settings().enabled) void this.run();
    return this.status();
  }

  /** Resolves once the backup that is due or under way has ended. */
  async tick(): Promise<void> {
    const { enabled, every } = this.settings();
    const { kept, failure, unfinished } = this.record;
    if (failure && !enabled) this.note({ failure: null });
    const [latest, wait] = failure ? [failure, HOUR_MS] : [kept.at(-1), every];
    // A clock that has gone far back must not put the next one off until it has caught up.
    const isDue = unfinished || !latest || Math.abs(this.deps.clock.now() - latest.at) >= wait;
    await (enabled && isDue ? this.run() : this.running);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.running;
  }

  private settings() {
    const { configFile, state } = this.deps;
    const { directory = "backups", ...settings } = configFile.current().backup;
    return { ...settings, directory: path.resolve(state.dir, directory) };
  }

  private run(): Promise<void> {
    const { clock, log } = this.deps;
    return (this.running ??= this.backUp()
      .catch((err: Error) => {
        if (this.stopping.signal.aborted) return;
        log.error({ err }, "backup failed");
        this.note({ failure: { at: clock.now(), cause: err.message } });
      })
      .catch((err: unknown) => log.error({ err }, "backup not recorded"))
      .finally(() => (this.running = undefined)));
  }

  private async backUp(): Promise<void> {
    const { state, clock } = this.deps;
    const { directory, keep, passphrase } = this.settings();
    const [at, encrypted] = [clock.now(), passphrase !== undefined];
    const time = new Date(at).toISOString().replaceAll(":", "-");
    const file = path.join(directory, `tacet-${time}.tar.gz${encrypted ? ".age" : ""}`);
    await this.removeUnfinished();
    if (this.record.kept.some((each) => each.path === file)) return;
    await fs.mkdir(directory, { recursive: true, mode: 0o700 });
    this.note({ unfinished: file });
    try {
      await backUpInChild(state, file, { passphrase, signal: this.stopping.signal });
    } catch (error) {
      await this.removeUnfinished();
      throw error;
    }
    const made = { path: file, at, bytes: (await fs.stat(file)).size, encrypted };
    this.note({ kept: [...this.record.kept, made], failure: null, unfinished: null });
    for (const old of this.record.kept.slice(0, -keep)) {
      if (!(await this.remove(old.path))) continue;
      this.note({ kept: this.record.kept.filter((each) => each !== old) });
    }
  }

  /** What a backup leaves when it is killed would otherwise outlast retention. */
  private async removeUnfinished(): Promise<void> {
    const { unfinished } = this.record;
    if (!unfinished) return;
    for (const folder of [path.dirname(unfinished), this.deps.state.dir]) {
      const names = await fs.readdir(folder).catch(() => []);
      for (const name of names.filter((name) => name.startsWith(partialPrefix(unfinished))))
        await this.remove(path.join(folder, name));
    }
    await this.remove(unfinished);
    this.note({ unfinished: null });
  }

  /** A file that cannot be removed is no reason to stop making backups. */
  private async remove(file: string): Promise<boolean> {
    try {
      await fs.rm(file, { recursive: true, force: true });
      return true;
    } catch (err) {
      this.deps.log.error({ err, file }, "old backup not removed");
      return false;
    }
  }

  /** In memory first, so that Health can name a full disk. */
  private note(change: Partial<BackupRecord>): void {
    this.record = { ...this.record, ...change };
    writeRecord(this.deps.state, this.record);
  }
}
