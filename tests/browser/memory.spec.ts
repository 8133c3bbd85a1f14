import { isMissing } from "../support/programs";
import { button, expect, expectAccessible, messages, startThread, test } from "./fixtures";

test.skip(isMissing("chromium"));
test.use({
  siteOptions: { config: { memory: { search: { rememberAcrossConversations: true } } } },
});

test("memory edited in Settings reaches the agent, and a stale save loses nothing", async ({
  site,
  person,
  errors,
}) => {
  const { page, api, say, thread } = await person("ana", "admin");
  await api.memory.write.mutate({ path: "memory/2030-01-14.md", content: "- Booked the venue" });
  await page.goto("/settings/memory");
  const editor = page.getByRole("textbox");

  await editor.fill("Likes tea");
  await button(page, "2030-01-14.md").click();
  await expect(editor).toHaveValue("- Booked the venue");
  await page.getByRole("link", { name: "Privacy" }).click();
  await page.waitForURL("**/privacy");
  await page.getByRole("link", { name: "Memory" }).click();
  await button(page, "MEMORY.md Edited").click();
  await button(page, "Save").click();
  await expect(button(page, "Discard")).toBeDisabled();
  await say(await thread(), "Hi");
  expect(site.model.requests[0].system).toContain("Likes tea");

  errors.allow(/409/);
  await editor.fill("Likes coffee");
  await api.memory.write.mutate({ path: "MEMORY.md", content: "Likes cocoa" });
  await button(page, "Save").click();
  await expect(page.getByText("has changed since you opened it")).toBeVisible();
  await expect(editor).toHaveValue("Likes coffee");
  await button(page, "Discard").click();
  await expect(editor).toHaveValue("Likes cocoa");

  await editor.fill(
    Array.from({ length: 50 }, (_, i) => `- Fact ${i} ${"word ".repeat(200)}`).join("\n"),
  );
  await button(page, "Save").click();
  await expect(page.getByText("Saved, but the agent sees only a part")).toBeVisible();
  await expect(page.getByText(/sees the newest \d+%, from “- Fact \d+/)).toBeVisible();

  await page.setViewportSize({ width: 360, height: 720 });
  await page.getByLabel("Workspace").selectOption("agent");
  await button(page, "AGENTS.md").click();
  await expect(page.getByRole("textbox", { name: "AGENTS.md" })).toBeEmpty();
  await expectAccessible(page);
});

test("a reply links to what was recalled for it", async ({ site, person }) => {
  site.model.script(() => "Ok.");
  const { page, say, thread } = await person("ana");
  await say(await thread({ label: "Zoo" }), "The walrus is named Ingrid");
  await startThread(page, "walrus");

  await messages(page).getByText("Recalled 1 message").click();
  await messages(page).getByRole("link", { name: "Zoo" }).click();

  await expect(messages(page)).toContainText("Ingrid");
});
