import { Command, InvalidArgumentError } from "commander";
import { VERSION } from "../core/package";
import { addBackup } from "./backup";
import { addCleanup } from "./cleanup";
import { addDoctor } from "./doctor";
import { addExport } from "./export";
import { addImport } from "./import";
import { addPairing } from "./pairing";
import { addSecurity } from "./security";
import { addSessions } from "./sessions";
import { addStatus } from "./status";
import { addTokens } from "./tokens";
import { addUsers } from "./users";

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("A port is a number from 0 to 65535.");
}

export function createProgram(): Command {
  const program = new Command("tacet")
    .description("A self-hosted AI-agent gateway that a team shares")
    .version(VERSION)
    // Otherwise `sessions` would take the --json that is meant for its subcommands.
    .enablePositionalOptions();

  program
    .command("start")
    .description("run the gateway in the foreground")
    .option("--port <port>", "the port to listen on, in place of gateway.port", parsePort)
    .option("--bind <address>", "the address to listen on, in place of gateway.bind")
    .action(async (options: { port?: number; bind?: string }) => {
      await (await import("./start")).start(options);
    });

  addStatus(program);
  addUsers(program);
  addTokens(program);
  const sessions = addSessions(program);
  addCleanup(sessions);
  addExport(sessions);
  addPairing(program);
  addImport(program);
  addDoctor(program);
  addSecurity(program);
  addBackup(program);

  program
    .command("schema")
    .description("print the JSON Schema of the configuration")
    .action(async () => {
      const { configJsonSchema } = await import("../config/json-schema");
      console.log(JSON.stringify(configJsonSchema(), null, 2));
    });
  return program;
}
