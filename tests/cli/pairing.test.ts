import fs from "node:fs";
import { expect, test } from "vitest";
import { commandLine } from "../support/command-line";

const CONFIG = `{
  // The office's bridge.
  channels: { bridge: { type: "http", token: "bridge-token" } },
}
`;

test("pairing approve gives a sender their own chat unless told --me, and says what it did", async () => {
  const tacet = commandLine({ "tacet.json": CONFIG });
  const config = () => fs.readFileSync(`${tacet.dir}/tacet.json`, "utf8");
  const gateway = await tacet.start();
  for (const peerId of ["1", "2", "3"]) {
    await fetch(`${gateway.url}/channels/bridge/messages`, {
      method: "POST",
      headers: { authorization: "Bearer bridge-token" },
      body: JSON.stringify({ chatType: "direct", peerId, text: "Hi" }),
    });
  }
  const { requests } = await tacet.json("pairing", "list");
  const approve = (peerId, ...flags) => {
    const { code } = requests.find((request) => request.peerId === peerId);
    return tacet.run(["pairing", "approve", code, ...flags]);
  };
  const printed = (text) => ({ code: 0, stdout: expect.stringMatching(text) });

  expect(await approve("1", "--me", "--own-chat")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cannot be used with"),
  });
  expect(await approve("1", "--me")).toMatchObject(printed(/bridge:1 .* in Home[^]*identityLinks/));
  expect(config()).toBe(CONFIG);

  await gateway.stop();
  expect(await approve("2")).toMatchObject(
    printed(/their own.\nSet session.dmScope to "per-channel-peer"/),
  );
  expect(config()).toMatch(/The office's bridge[^]*dmScope: "per-channel-peer"/);
  expect(await approve("3", "--own-chat")).toMatchObject(printed(/^bridge:3 .* their own.\n$/));
});
