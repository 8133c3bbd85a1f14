import type { Base } from "../../store/base";
import { checkChannels } from "./channels";
import { type Finding, SEVERITIES, type Severity } from "./finding";
import { checkMemory, checkModes, readKernel } from "./machine";
import { checkListener, checkReach, checkTokens } from "./settings";

export interface SecurityReport {
  summary: Record<Severity, number>;
  /** The gravest first. */
  findings: Finding[];
}

/** `bind` is where a running gateway listens, which `--bind` can set apart from the configuration. */
export async function auditSecurity(base: Base, bind?: string): Promise<SecurityReport> {
  const config = base.config();
  const found = [
    ...checkListener(config, bind ?? config.gateway.bind),
    ...checkChannels(config, await base.stores.durable.senders.list()),
    ...checkTokens(config),
    ...checkReach(config),
    ...checkModes(base.state),
    ...(config.session.incognito.allow === "off" ? [] : checkMemory(readKernel())),
  ].filter((finding) => finding !== false);

  const of = (severity: Severity): Finding[] => found.filter((f) => f.severity === severity);
  return {
    summary: { critical: of("critical").length, warn: of("warn").length, info: of("info").length },
    findings: SEVERITIES.flatMap(of),
  };
}
