import { mapValues } from "es-toolkit";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { testGateway } from "../support/gateway";
import { workspaceOf } from "../support/tool-calls";

async function download(t, { headers }): Promise<Record<string, string>> {
  const response = await fetch(`${t.url}/api/my-data`, { headers });
  return mapValues(unzipSync(new Uint8Array(await response.arrayBuffer())), (f) => strFromU8(f));
}

test("the archive holds all that is a person's, and nothing of anyone else's", async () => {
  const t = await testGateway();
  const [ana, ben] = [await t.person("ana", "admin"), await t.person("ben")];
  t.model.script(() => "Noted.");
  const key = await ana.thread({ label: "../Plans: 2030" });
  const attachments = [{ name: "café.txt", data: Buffer.from("quince").toString("base64") }];
  await ana.api.chat.send.mutate({ key, message: "before the reset", attachments, wait: true });
  await ana.api.sessions.reset.mutate({ key });
  workspaceOf(t, await t.gateway.sessions.load(key)).write("notes/tea.md", "Likes tea");
  const binned = await ana.thread();
  await ana.say(binned, "Binned");
  await t.gateway.bin.put(ana.actor, binned);
  await ana.say(await ana.thread({ incognito: true }), "off the record");
  const { token } = await ana.token();

  const shared = await ben.thread();
  await ben.say(shared, "ben's words");
  await ben.api.sessions.patch.mutate({ key: shared, visibility: "team" });
  await ana.say(shared, "as a guest");
  await ben.say(await ben.thread(), "ben's secret");
  const entryId = (await ana.entries(shared)).at(-1).id;
  await t.gateway.ratings.set(ana.actor, shared, { entryId, rating: "down", comment: "Curt" });

  const files = await download(t, ana);
  expect(files).toMatchObject({
    "threads/1 _Plans_ 2030/transcript-1.md": expect.stringContaining("before the reset"),
    "threads/1 _Plans_ 2030/files/1 café.txt": "quince",
    "threads/2 Binned/transcript-1.jsonl": expect.stringContaining("Binned"),
    "memory/main/notes/tea.md": "Likes tea",
  });
  expect(JSON.parse(files["elsewhere.jsonl"])).toMatchObject({ key: shared, text: "as a guest" });
  expect(Object.keys(files).filter((name) => name.startsWith("archives/"))).toHaveLength(1);
  expect(JSON.parse(files["account.json"])).toMatchObject({
    username: "ana",
    tokens: [{}],
    ratings: [{ comment: "Curt" }],
  });
  const all = JSON.stringify(files);
  for (const text of ["ben's", "off the record", "passwordHash", token])
    expect(all).not.toContain(text);

  const bens = JSON.stringify(await download(t, ben));
  expect(bens).toContain("ben's secret");
  expect(bens).not.toContain("before the reset");
  expect(Object.keys(await download(t, ana))).toEqual(Object.keys(files));
});
