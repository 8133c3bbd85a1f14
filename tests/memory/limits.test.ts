import { expect, test } from "vitest";
import { testThread } from "../support/gateway";
import { callTool, callTools } from "../support/tool-calls";

test("of a long MEMORY.md the newest is seen, and both the agent and its person are told", async () => {
  const { t, ana, key } = await testThread({ window: 32_768 });
  const path = "MEMORY.md";
  const facts = Array.from({ length: 2000 }, (_, i) => `- Fact ${i} is about çay`);
  await ana.api.memory.write.mutate({ path, content: facts.join("\n") });

  const saved = await callTool(t, key, "write", { path, content: "- Newest", append: true });
  expect(saved).toMatch(/^Saved.*Tidy it/);
  const { system } = t.model.requests.at(-1);
  expect(system).toMatch(/cut to fit\.\]\n- Fact 1\d+ .*- Newest.*Tidy it/s);
  expect(system).not.toContain("Fact 0 ");
  const { tokens, room, cutAt } = await ana.api.memory.fit.query({ path });
  expect(system).toContain(`cut to fit.]\n${cutAt}`);
  expect(tokens).toBeGreaterThan(4 * room);

  expect(await callTool(t, key, "write", { path, content: "- Likes çay" })).toBe("Saved.");
  expect(t.model.requests.at(-1).system).not.toContain("Tidy it");
  expect(await ana.api.memory.fit.query({ path })).toMatchObject({ cutAt: null });
});

test("a full workspace takes no more but can be tidied, and counts towards the disk budget", async () => {
  const { t, ana, key } = await testThread({ config: { memory: { maxWorkspaceBytes: "100kb" } } });
  const [ben, root] = [await t.person("ben"), await t.person("root", "admin")];
  const big = { path: "MEMORY.md", content: "x".repeat(100_000) };
  for (const { api } of [ana, ben]) await api.memory.write.mutate(big);
  const note = { path: "memory/a.md", content: "y" };

  await expect(ana.api.memory.write.mutate(note)).rejects.toThrow("may hold 100 KB");
  expect(await callTool(t, key, "write", note)).toContain("Not saved");
  const storage = await root.api.maintenance.storage.query();
  expect(storage.workspaceBytes).toBeGreaterThan(200_000);
  expect(storage.totalBytes).toBe(
    storage.databaseBytes + storage.logBytes + storage.workspaceBytes,
  );

  t.configure({ memory: { maxWorkspaceBytes: "20kb" } });
  await ana.api.memory.write.mutate({ ...big, content: "x".repeat(50_000) });
  await ana.api.memory.write.mutate({ ...big, content: "" });
  expect(await callTool(t, key, "write", note)).toBe("Saved.");
});

test("files from a time of sharing stay readable after it, and take nothing private back", async () => {
  const { t, ana, key } = await testThread();
  const share = (visibility) => ana.api.sessions.patch.mutate({ key, visibility });
  const write = (path, content, append = false) => ["write", { path, content, append }];
  const read = (path) => ["read", { path }];
  await callTools(t, key, write("both.md", "own"));
  await share("team");
  await callTools(
    t,
    key,
    write("plan.md", "team"),
    write("both.md", "team"),
    write("MEMORY.md", "walrus"),
  );
  await share("private");

  const reads = ["plan.md", "both.md", "shared:both.md"].map(read);
  expect(
    await callTools(t, key, ...reads, ["list"], ["memory_search", { query: "walrus" }]),
  ).toEqual([
    ...["team", "own", "team"],
    "both.md\nshared:MEMORY.md\nshared:both.md\nshared:plan.md",
    expect.stringContaining("shared:MEMORY.md"),
  ]);
  const changes = ["plan.md", "./MEMORY.md", "shared:plan.md"].map((path) =>
    write(path, "secret", true),
  );
  expect(
    (await callTools(t, key, ...changes, read("plan.md"), read("MEMORY.md"))).slice(2),
  ).toEqual([expect.stringContaining("only be read"), "team\nsecret", "secret"]);
  expect(await callTool(t, await ana.thread(), ...read("shared:plan.md"))).toContain(
    "no such file",
  );

  await share("team");
  expect(await callTools(t, key, read("plan.md"), read("MEMORY.md"))).toEqual(["team", "walrus"]);
});
