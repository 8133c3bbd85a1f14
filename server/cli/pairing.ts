import type { Command } from "commander";
import { withClient } from "./client";
import { type JsonOption, localTime, print, reporting, table } from "./output";

export function addPairing(program: Command): void {
  const pairing = program.command("pairing").description("let in people who write on a channel");

  reporting(pairing, "list", "list the strangers who wait to be let in").action(
    async (options: JsonOption) => {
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
    },
  );

  reporting(pairing, "approve <code>", "let in the sender who was given a code").action(
    async (code: string, options: JsonOption) => {
      const sender = await withClient((client) => client.pairing.approve.mutate({ code }));
      print(options, sender, () => [`${sender.identity} can now write to the agent.`]);
    },
  );

  reporting(
    pairing,
    "revoke <identity>",
    "make a paired sender, such as telegram:123, a stranger again",
  ).action(async (identity: string, options: JsonOption) => {
    const result = await withClient((client) => client.pairing.unlink.mutate({ identity }));
    print(options, result, () => [`${identity} is no longer paired.`]);
  });
}
