import type { Command } from "commander";
import { withClient } from "./client";
import { type JsonOption, counted, print, reporting } from "./output";

export function addSecurity(program: Command): void {
  const security = program
    .command("security")
    .description("check how safely the gateway is set up");
  reporting(security, "audit", "list risky settings, and what to do about each").action(
    async (options: JsonOption) => {
      const report = await withClient((client) => client.security.audit.query());
      const { critical, warn, info } = report.summary;
      print(options, report, () => [
        ...report.findings.flatMap(({ checkId, severity, title, remediation }) => [
          `${severity}: ${title} (${checkId})`,
          `  ${remediation}`,
          "",
        ]),
        `${report.sandbox.summary}.`,
        `${critical} critical, ${counted(warn, "warning")}, ${counted(info, "note")}.`,
      ]);
    },
  );
}
