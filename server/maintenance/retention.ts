import type { Edit } from "../config/edit";
import type { ConfigFile } from "../config/file";
import { type Keep, type RemovableKind, removableKind } from "../config/retention";
import type { Config } from "../config/schema";
import type { Actor } from "../core/actor";
import { GatewayError } from "../core/errors";
import { sameName } from "../core/grantees";
import { phrase } from "../core/phrase";
import { BIN_MS } from "./bin";
import { isHeld } from "./import-hold";
import { RECEIPT_RETENTION_MS } from "./maintenance";
import { expirableKinds, retentionBy } from "./plan";
import { type Plan, type PlanDependencies, planPass } from "./planner";
import { type Amounts, amountsOf } from "./preview";

/** What becomes of one kind of session, and by which setting. Only `retention` leaves no archive. */
export interface KindRule {
  kind: RemovableKind;
  keep: Keep;
  by: "retention" | "pruneAfter" | "cron" | null;
}

export interface Rules {
  kinds: KindRule[];
  groups: { name: string; keep: Keep }[];
  includePinned: boolean;
  auditLog: Keep;
  archives: Keep;
  bin: number;
  undelivered: number;
  /** Why the hourly pass removes nothing, if so. */
  paused: "warn" | "import" | null;
}

/** Null takes a rule away. */
type Days = number | "forever" | null;

export type RuleChange =
  | { of: "kind"; kind: RemovableKind; days: Days }
  | { of: "group"; name: string; days: Days }
  | { of: "auditLog" | "archives"; days: number | null }
  | { of: "includePinned"; value: boolean };

/** What a person is told of their own threads. */
export interface OwnRetention {
  threads: Keep;
  /** They leave no archive file. */
  forGood: boolean;
  includePinned: boolean;
  onHold: boolean;
}

function ruleOf({ session, cron }: Config, kind: RemovableKind): KindRule {
  const { maintenance, retention } = session;
  const keep = retention.kinds[kind];
  if (keep !== undefined) return { kind, keep, by: "retention" };
  if (kind === "cron" && cron.sessionRetention < maintenance.pruneAfter) {
    return { kind, keep: cron.sessionRetention, by: "cron" };
  }
  return expirableKinds(maintenance).includes(kind)
    ? { kind, keep: maintenance.pruneAfter, by: "pruneAfter" }
    : { kind, keep: "forever", by: null };
}

/** What `plan` removes beyond `base`, or removes for good where that would leave an archive. */
function beyond(plan: Plan, base: Plan): Amounts {
  const known = new Map(base.removals.map(({ row, action }) => [row.key, action]));
  const removals = plan.removals.filter(({ row, action }) =>
    action === "retention" ? known.get(row.key) !== action : !known.has(row.key),
  );
  const [all, before] = [amountsOf({ ...plan, removals }), amountsOf(base)];
  const more = (name: keyof Amounts): number => Math.max(0, all[name] - before[name]);
  return {
    ...all,
    transcripts: more("transcripts"),
    files: more("files"),
    auditEvents: more("auditEvents"),
  };
}

/** Shows and sets how long things are kept. The rules are written to the configuration. */
export class Retention {
  constructor(private readonly deps: PlanDependencies & { configFile: ConfigFile }) {}

  rules(): Rules {
    const config = this.deps.config();
    const { retention, maintenance } = config.session;
    return {
      kinds: removableKind.options.map((kind) => ruleOf(config, kind)),
      groups: Object.entries(retention.groups).map(([name, keep]) => ({ name, keep })),
      includePinned: retention.includePinned,
      auditLog: retention.auditLog ?? "forever",
      archives: maintenance.resetArchiveRetention ?? "forever",
      bin: BIN_MS,
      undelivered: RECEIPT_RETENTION_MS,
      paused: isHeld(this.deps.state) ? "import" : maintenance.mode === "warn" ? "warn" : null,
    };
  }

  own({ personId: ownerId }: Actor): OwnRetention {
    const { config, tables } = this.deps;
    const { retention } = config().session;
    const ruled = retentionBy(retention, tables.groups.all)({ kind: "dashboard", ownerId });
    const threads = ruled ?? ruleOf(config(), "dashboard").keep;
    return {
      threads: threads === Infinity ? "forever" : threads,
      forGood: ruled !== undefined,
      includePinned: ruled !== undefined && retention.includePinned,
      onHold: tables.holds.people.has(ownerId ?? ""),
    };
  }

  /** What the next pass would remove because of this change. Nothing changes. */
  async effectOf(change: RuleChange): Promise<Amounts> {
    const changed = this.deps.configFile.preview([this.editOf(change)]);
    const plan = await planPass({ ...this.deps, config: () => changed }, false);
    return beyond(plan, await planPass(this.deps, false));
  }

  async set(actor: Actor, change: RuleChange): Promise<Rules> {
    const { configFile, audit } = this.deps;
    const edit = this.editOf(change);
    configFile.edit([edit]);
    const rule = `${edit.path.slice(2).join(".")}: ${JSON.stringify(edit.value ?? null)}`;
    await audit.record(actor, "maintenance.retention", rule);
    return this.rules();
  }

  private editOf(change: RuleChange): Edit {
    const at = (...path: string[]): string[] => ["session", "retention", ...path];
    if (change.of === "includePinned") return { path: at(change.of), value: change.value };
    const value = typeof change.days === "number" ? `${change.days}d` : (change.days ?? undefined);
    switch (change.of) {
      case "kind":
        return { path: at("kinds", change.kind), value };
      case "group":
        return { path: at("groups", this.groupKey(change.name)), value };
      case "auditLog":
        return { path: at("auditLog"), value };
      case "archives":
        return { path: ["session", "maintenance", "resetArchiveRetention"], value };
    }
  }

  /** As the configuration spells it, which can also name a group that does not exist. */
  private groupKey(name: string): string {
    const written = Object.keys(this.deps.config().session.retention.groups);
    const key =
      written.find((each) => sameName(each, name)) ?? this.deps.tables.groups.named(name)?.name;
    if (key === undefined)
      throw new GatewayError("not_found", phrase('There is no group "{name}".', { name }));
    return key;
  }
}
