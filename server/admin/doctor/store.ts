import type { State } from "../../config/state";
import type { GetConfig } from "../../config/schema";
import { isIncognito, unreserved } from "../../core/keys";
import { formatCount } from "../../core/text";
import type { Imports } from "../../import/imports";
import type { Evidence } from "../../import/openclaw/legacy";
import { legacyDue } from "../../import/openclaw/manifest";
import { type Step, placeOf } from "../../import/report";
import { isHeld } from "../../maintenance/import-hold";
import type { Plugins } from "../../plugins/plugins";
import type { SessionStores, Tables } from "../../store/stores";
import { type Finding, warning } from "./finding";
import { checkPlugins } from "./plugins";

const describeImport = ({
  source,
  importedRows,
  importedEntries,
  problems,
}: Evidence): Finding[] => [
  {
    checkId: "sessions.legacy",
    status: "fixed",
    message: `Imported ${source} (sessions: ${formatCount(importedRows)}, entries: ${formatCount(importedEntries)}).`,
  },
  ...problems.map((problem) =>
    warning("sessions.legacy_problem", `${placeOf(problem)}: ${String(problem.message)}`),
  ),
];

interface Dependencies {
  config: GetConfig;
  state: State;
  plugins: Plugins;
  stores: SessionStores;
  tables: Tables<"imports" | "people" | "memoryDocuments" | "condition">;
}

/** The gateway looks for such a key in memory, so on disk nobody can reach it. */
async function checkReservedKeys(
  { stores: { durable }, tables }: Dependencies,
  fix: boolean,
): Promise<Finding[]> {
  const checkId = "sessions.reserved_key";
  const findings: Finding[] = [];
  for (const key of (await tables.imports.keysWith(":incognito-")).filter(isIncognito)) {
    if (!fix) {
      findings.push(warning(checkId, `The stored key ${key} is reserved. Run: tacet doctor --fix`));
      continue;
    }
    let renamed = unreserved(key);
    for (let n = 2; await durable.sessions.load(renamed); n++) renamed = `${unreserved(key)}-${n}`;
    await tables.imports.rekey(key, renamed);
    findings.push({ checkId, status: "fixed", message: `Renamed ${key} to ${renamed}.` });
  }
  return findings;
}

/** The checks that need the store. Importing legacy sessions can take long, and so reports progress. */
export async function* checkStore(
  deps: Dependencies,
  imports: Imports,
  fix: boolean,
): AsyncGenerator<Step<Finding[]>> {
  let findings = await checkReservedKeys(deps, fix);
  if (fix) {
    for await (const step of imports.legacy()) {
      if ("result" in step) findings = findings.concat(step.result.flatMap(describeImport));
      else yield step;
    }
  }
  for (const { sessions } of legacyDue(deps.state)) {
    findings.push(
      warning("sessions.legacy", `${sessions} has sessions to import. Run: tacet doctor --fix`),
    );
  }
  if (deps.tables.condition().isScrubOverdue) {
    const message =
      "Deleted text may still be on disk, since a backup or another program is reading the store. It goes once that has ended.";
    findings.push(warning("store.scrub_overdue", message));
  }
  if (isHeld(deps.state)) {
    const message =
      "Since an import, maintenance removes nothing. To let it, run: tacet sessions cleanup --dry-run";
    findings.push(warning("maintenance.held", message));
  }
  if (!(await deps.tables.people.hasAdmin())) {
    findings.push(
      warning("people.no_admin", "There is no admin yet. Open the link that tacet start prints."),
    );
  }
  yield { result: [...findings, ...(await checkPlugins(deps))] };
}
