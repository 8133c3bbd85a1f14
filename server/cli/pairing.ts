import { type Command, Option } from "commander";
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

  reporting(pairing, "approve <code>", "let in the sender who was given a code")
    .option(
      "--own-chat",
      "give every sender their own chat (the default while session.dmScope is unset)",
    )
    .addOption(
      new Option("--me", "the sender is you: leave session.dmScope as it is").conflicts("ownChat"),
    )
    .action(async (code: string, options: JsonOption & { ownChat?: true; me?: true }) => {
      const choice = options.me ? "me" : options.ownChat && "own-chat";
      const approved = await withClient((client) =>
        client.pairing.approve.mutate({ code, choice }),
      );
      const { identity, dmScope, wroteDmScope } = approved;
      const place = dmScope === "main" ? "in Home, the main session" : "in a chat of their own";
      print(options, approved, () => [
        `${identity} can now write to the agent, ${place}.`,
        wroteDmScope &&
          `Set session.dmScope to "${dmScope}". Senders who wrote in Home now have their own chats too.`,
        choice === "me" &&
          `To count as one person with your account, list ${identity} under your username in session.identityLinks.`,
      ]);
    });

  reporting(
    pairing,
    "revoke <identity>",
    "make a paired sender, such as telegram:123, a stranger again",
  ).action(async (identity: string, options: JsonOption) => {
    const result = await withClient((client) => client.pairing.unlink.mutate({ identity }));
    print(options, result, () => [`${identity} is no longer paired.`]);
  });
}
