import { failure } from "../support/long-chat";
import { button, expect, expectAccessible, messages, startThread, test } from "./fixtures";

test("a turn opens to its timeline and its request, for its owner and for an admin", async ({
  site,
  person,
}) => {
  const { page, api } = await person("ana");
  await api.memory.write.mutate({ path: "MEMORY.md", content: "Ana likes oolong." });
  const replies = [
    failure(500, "Oops"),
    { toolCalls: [{ name: "list", arguments: {} }] },
    { text: "There is one file.", usage: { input: 2000, cached: 1500, output: 6 }, pauseMs: 150 },
  ];
  site.model.script(() => replies.shift());
  const key = await startThread(page, "What is in <b>my</b> workspace?");
  await expect(messages(page)).toContainText("There is one file.");

  await button(page, "Inspect turn").dblclick();
  const dialog = page.getByRole("dialog", { name: "Turn" });
  await expect(dialog.getByRole("listitem")).toHaveText([
    /Queue/,
    /Call 1: test\/main.*failed: server/,
    /Call 2.*retry/,
    /Tool: list/,
    /Call 3.*first token after.*2,000 in, 6 out.*1,500 from cache/,
  ]);
  await expect(dialog).toContainText("It matches the checksum");
  await expect(dialog).toContainText("What is in <b>my</b> workspace?");
  await expect(dialog).toContainText("Result of list");
  await dialog.getByLabel("Model call").selectOption("Call 1 of 3");
  await button(page, "System prompt").click();
  await expect(dialog).toContainText("oolong");
  await expect(dialog).not.toContainText("Result of list");
  await page.setViewportSize({ width: 360, height: 1100 });
  await expectAccessible(page);

  const { page: admin } = await person("root", "admin");
  await admin.goto(`/admin/sessions/${encodeURIComponent(key)}`);
  await button(admin, "Inspect turn").click();
  await button(admin, "System prompt").click();
  await expect(admin.getByRole("dialog")).toContainText("what you may not see: MEMORY.md");
  await expect(admin.getByRole("dialog")).not.toContainText("oolong");
});
