import type { Command } from "commander";
import { withClient } from "./client";
import { JSON_OPTION, type JsonOption, localTime, print, table } from "./output";

export function addPairing(program: Command): void {
  const pairing = program.command("pairing").description("let in people who write on a channel");

  pairing
    .command("list")
    .description("list the strangers who wait to be let in")
    .option(...JSON_OPTION)
    .action(async (options: JsonOption) => {
      const requests = await withClient((client) => client.pairing.list.query());
      const rows = requests.map((r) => [
        r.code,
        r.channel,
        r.peerId,
        r.name,
        localTime(r.expiresAt),
      ]);
      print(options, { requests }, () =>
        table(["CODE", "CHANNEL", "SENDER", "NAME", "EXPIRES"], rows, "Nobody is waiting."),
      );
    });

  pairing
    .command("approve <code>")
    .description("let in the sender who was given a code")
    .option(...JSON_OPTION)
    .action(async (code: string, options: JsonOption) => {
      const sender = await withClient((client) => client.pairing.approve.mutate({ code }));
      print(options, sender, () => [`${sender.identity} can now write to the agent.`]);
    });

  pairing
    .command("revoke <identity>")
    .description("make a paired sender, such as telegram:123, a stranger again")
    .action(async (identity: string) => {
      await withClient((client) => client.pairing.unlink.mutate({ identity }));
      print({}, null, () => [`${identity} is no longer paired.`]);
    });
}
