import { type Command, Option } from "commander";
import type { ExportRequest } from "../sessions/export";
import { withClient } from "./client";

export function addExport(sessions: Command): void {
  sessions
    .command("export <key>")
    .description("print a session's transcript")
    .addOption(
      new Option("--format <format>", "how to write it").choices(["jsonl", "md"]).default("jsonl"),
    )
    .option("--session-id <id>", "one of its earlier transcripts, in place of the current one")
    .action(async (key: string, options: Omit<ExportRequest, "key">) => {
      const answer = await withClient((client) =>
        client.sessions.export.query({ key, ...options }),
      );
      // Without a running gateway, the answer has not been through JSON.
      const text = String(answer.text);
      // What people and models wrote must not steer a terminal. A file gets every character.
      process.stdout.write(process.stdout.isTTY ? text.replace(/[^\P{Cc}\n\t]/gu, " ") : text);
    });
}
