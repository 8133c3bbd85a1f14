import { Command, InvalidArgumentError } from "commander";
import { VERSION } from "../core/package";

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("A port is a number from 0 to 65535.");
}

export function createProgram(): Command {
  const program = new Command("tacet")
    .description("A self-hosted AI-agent gateway that a team shares")
    .version(VERSION);

  program
    .command("start")
    .description("run the gateway in the foreground")
    .option("--port <port>", "the port to listen on, in place of gateway.port", parsePort)
    .option("--bind <address>", "the address to listen on, in place of gateway.bind")
    .action(async (options: { port?: number; bind?: string }) => {
      await (await import("./start")).start(options);
    });

  return program;
}
