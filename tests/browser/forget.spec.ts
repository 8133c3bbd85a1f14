import { isMissing } from "../support/programs";
import {
  button,
  chooseFromThreadMenu,
  expect,
  expectAccessible,
  messages,
  sidebar,
  startThread,
  test,
} from "./fixtures";

test.skip(isMissing("chromium"));

test("a pasted key is forgotten with the reply that repeats it, in a second window too", async ({
  person,
}) => {
  const { page, api } = await person("ana");
  const content = "- Key: sk-4417zq7x";
  await api.memory.write.mutate({ agentId: "main", owner: "me", path: "MEMORY.md", content });
  await startThread(page, "The deploy key is sk-4417zq7x");
  await expect(messages(page)).toContainText("You said:");
  const second = await page.context().newPage();
  await second.goto(page.url());
  await expect(messages(second)).toContainText("sk-4417zq7x");

  await page.bringToFront();
  await button(page, "Forget").first().click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("MEMORY.md");
  await dialog.getByRole("checkbox", { name: "You said" }).check();
  await expectAccessible(page);
  await button(page, "Forget 2 messages").click();
  for (const each of [page, second]) {
    await each.bringToFront();
    await expect(messages(each).getByText("This message was forgotten.")).toHaveCount(2);
    for (const part of [each.getByRole("main"), sidebar(each)]) {
      await expect(part).not.toContainText("sk-4417zq7x");
    }
    await expect(each).toHaveTitle("New thread · Tacet");
  }
});

test("incognito as a default warns before it ends, is extended and kept, and stays on", async ({
  person,
  errors,
}) => {
  errors.allow(/status of 404/);
  const { page, api } = await person("ana", "admin");
  const incognito = page.getByRole("switch", { name: "Incognito", exact: true });
  await page.goto("/admin/people");
  await page.getByRole("switch", { name: "New threads start in incognito" }).click();
  await expect(page.getByRole("switch", { name: "New threads start" })).toBeChecked();
  await page.goto("/");
  await expect(incognito).toBeChecked();
  await page.goto("/settings/privacy");
  await page.getByRole("switch", { name: "Start my threads in incognito", checked: true }).click();
  await expect(page.getByRole("switch", { name: "Start my threads" })).not.toBeChecked();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download my data" }).click();
  expect(await (await download).failure()).toBeNull();

  const key = await startThread(page, "Ask for a raise", { incognito: true });
  await expect(messages(page)).toContainText("You said:");
  const { expiresAt } = await api.sessions.get.query({ key });
  await page.clock.setFixedTime(expiresAt - 20 * 60_000);
  await page.reload();
  await expect(page.getByText("This thread ends in 20 minutes")).toBeVisible();
  await button(page, "Extend").click();
  await expect
    .poll(async () => (await api.sessions.get.query({ key })).expiresAt)
    .toBeGreaterThan(expiresAt);

  const address = page.url();
  await chooseFromThreadMenu(page, "Keep a copy");
  await button(page, "Keep a copy").click();
  await expect(button(page, "Share")).toBeVisible();
  await expect(messages(page)).toContainText("You said: Ask for a raise");

  await api.sessions.delete.mutate({ key });
  await page.goto(address);
  await page.getByRole("link", { name: "Start a new thread" }).click();
  await expect(incognito).toBeChecked();
});
