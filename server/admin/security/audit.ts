import { possibleWriters } from "../../channels/main-writers";
import type { GetConfig } from "../../config/schema";
import type { State } from "../../config/state";
import type { Sandbox, SandboxStatus } from "../../sandbox/sandbox";
import type { Tables } from "../../store/stores";
import { checkChannels } from "./channels";
import { type Finding, SEVERITIES, type Severity } from "./finding";
import { checkMemory, checkModes, readKernel } from "./machine";
import { checkSandbox } from "./sandbox";
import { checkListener, checkReach, checkTokens } from "./settings";
import { checkWeb } from "./web";

export interface SecurityReport {
  summary: Record<Severity, number>;
  /** The gravest first. */
  findings: Finding[];
  sandbox: SandboxStatus;
}

interface Dependencies {
  config: GetConfig;
  state: State;
  sandbox: Sandbox;
  tables: Tables<"people" | "senders">;
}

/** `bind` is where a running gateway listens, which `--bind` can set apart from the configuration. */
export async function auditSecurity(deps: Dependencies, bind?: string): Promise<SecurityReport> {
  const config = deps.config();
  const sandbox = await deps.sandbox.status();
  const found = [
    ...checkListener(config, bind ?? config.gateway.bind),
    ...checkChannels(config, await possibleWriters(deps)),
    ...checkTokens(config),
    ...checkReach(config),
    ...checkWeb(config),
    ...checkSandbox(sandbox),
    ...checkModes(deps.state),
    ...(config.session.incognito.allow === "off" ? [] : checkMemory(readKernel())),
  ].filter((finding) => finding !== false);

  const of = (severity: Severity): Finding[] => found.filter((f) => f.severity === severity);
  return {
    summary: { critical: of("critical").length, warn: of("warn").length, info: of("info").length },
    findings: SEVERITIES.flatMap(of),
    sandbox,
  };
}
