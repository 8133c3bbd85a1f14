import { isMissing } from "../support/programs";
import { button, composer, expect, gate, messages, sidebar, startThread, test } from "./fixtures";
import { importLongThread } from "./long-thread";

test.skip(isMissing("chromium"));

test("a long thread's messages are one tab stop, which Enter steps into", async ({
  site,
  person,
}) => {
  const { page } = await person("ana");
  await page.goto(`/chat/${await importLongThread(site, "ana", 200)}`);
  await expect(messages(page)).toContainText("Answer 100");
  await composer(page).focus();
  await page.keyboard.press("Shift+Tab");
  await expect(messages(page)).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(messages(page).getByRole("button").last()).toBeFocused();
  await page.keyboard.press("Shift+Tab");
  await expect(messages(page).locator("button:focus")).toHaveCount(1);
  await page.keyboard.press("Escape");
  await page.keyboard.press("Shift+Tab");
  await expect(button(page, "Thread options")).toBeFocused();
});

test("Escape closes a menu first, and then stops the reply from anywhere", async ({
  site,
  person,
}) => {
  site.model.script(() => ({ text: "Once upon a time", chunks: 2, hold: gate().opened }));
  const { page } = await person("ana");
  let stops = 0;
  page.on("request", (request) => (stops += Number(request.url().includes("chat.stopReply"))));
  await startThread(page, "Tell a story");
  await expect(messages(page)).toContainText("Once upo");
  await button(page, "Thread options").click();
  await expect(page.getByRole("menu")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(button(page, "Thread options")).toBeFocused();
  expect(stops).toBe(0);
  await page.keyboard.press("Escape");
  await expect(messages(page)).toContainText("This reply was stopped");
  expect(stops).toBe(1);
});

test("the focus stays close by when its control goes", async ({ person }) => {
  const { page, say } = await person("ana");
  await say(await startThread(page, "Hello"), "/pin Red");
  await page.getByRole("button", { name: "Context:" }).click();
  await button(page, "Unpin Red").press("Enter");
  await expect(page.getByRole("dialog", { name: "Context" })).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "Context:" })).toBeFocused();

  await button(page, "Options for Hello").press("Enter");
  await page.getByRole("menuitem", { name: "Archive" }).press("Enter");
  await expect(sidebar(page)).toBeFocused();
});
