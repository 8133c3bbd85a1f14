import type { Command } from "commander";
import { withClient } from "./client";
import { JSON_OPTION, type JsonOption, counted, print } from "./output";

export function addSecurity(program: Command): void {
  program
    .command("security")
    .description("check how safely the gateway is set up")
    .command("audit")
    .description("list risky settings, and what to do about each")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      const report = await withClient((client) => client.security.audit.query());
      const { critical, warn, info } = report.summary;
      print(options, report, () => [
        ...report.findings.flatMap(({ checkId, severity, title, remediation }) => [
          `${severity}: ${title} (${checkId})`,
          `  ${remediation}`,
          "",
        ]),
        `${critical} critical, ${counted(warn, "warning")}, ${counted(info, "note")}.`,
      ]);
    });
}
