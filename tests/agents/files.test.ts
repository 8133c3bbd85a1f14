import { expect, test } from "vitest";
import { pdfFile, photoFile } from "../support/documents";
import { refusal, testGateway } from "../support/gateway";
import { callTool } from "../support/tool-calls";

async function desk() {
  const t = await testGateway();
  const [ana, ben, eve] = [await t.person("ana"), await t.person("ben"), await t.person("eve")];
  const send = async (person, file) => (await person.upload(await file)).id;
  const files = [
    await send(ana, pdfFile("handbook.pdf", [["Welcome aboard."], ["Refunds take 14 days."]])),
    await send(ana, photoFile("map.jpg")),
  ];
  const agent = await ana.api.agents.create.mutate({
    id: "desk",
    name: "Desk",
    people: ["ben"],
    files,
  });
  const fileId = agent.files.find(({ name }) => name === "handbook.pdf").id;
  const download = async ({ headers }, agentId = "desk") => {
    const response = await fetch(`${t.url}/api/files?agent=${agentId}&id=${fileId}`, { headers });
    return `${response.status} ${await response.text()}`;
  };
  return { t, ana, ben, eve, fileId, send, download };
}

test.each([false, true])(
  "an agent finds its files' pages and pictures (incognito: %s)",
  async (incognito) => {
    const { t, ben } = await desk();
    await t.restart();
    // The second thread shows that deleting the first took no file with it.
    for (let i = 0; i < 2; i++) {
      const key = await ben.thread({ agentId: "desk", incognito });
      const found = await callTool(t, key, "agent_files", { query: "refund" });
      expect(found).toMatch(/handbook\.pdf, page 2[^]*14 days/);
      await callTool(t, key, "agent_files", { name: "map.jpg" });
      expect(JSON.stringify(t.model.requests.at(-1).body)).toContain("/9j/");
      await ben.api.sessions.delete.mutate({ key });
      await t.gateway.tables.removeUnusedFiles();
    }
    expect(await callTool(t, await ben.thread(), "agent_files")).toContain("no tool");
  },
);

test("its files are for its users alone, and go when they are removed or it is", async () => {
  const { t, ana, ben, eve, fileId, send, download } = await desk();
  expect(await download(ben)).toMatch(/^200 %PDF/);
  expect(await download(eve)).toBe(await download(eve, "nonesuch"));
  expect(await download(eve, "main")).toMatch(/^404/);
  const bens = await send(ben, pdfFile("private.pdf", [["Mine"]]));
  for (const id of [fileId, bens]) {
    await expect(eve.api.agents.create.mutate({ name: "Copy", files: [id] })).rejects.toMatchObject(
      refusal("NOT_FOUND"),
    );
  }
  expect(await eve.api.agents.list.query()).toHaveLength(1);

  const stored = () => t.gateway.tables.files.usage();
  const before = await stored();
  expect((await ana.api.agents.update.mutate({ id: "desk", name: "Help" })).files).toHaveLength(2);
  await ana.api.agents.update.mutate({ id: "desk", files: [fileId] });
  expect(await stored()).toBeLessThan(before);
  expect(await download(ben)).toMatch(/^200/);
  await ana.api.agents.delete.mutate({ id: "desk" });
  expect(await stored()).toBe(0);
});
