import { isMissing } from "../support/programs";
import { button, expect, expectAccessible, messages, send, startThread, test } from "./fixtures";

test.skip(isMissing("chromium"));

const LONG = "Noted. ".repeat(150);
const marker = (page) => page.getByRole("button", { name: "Compacted" });

test("the meter adds up and compacts, and the marker opens, branches and restores", async ({
  site,
  person,
}) => {
  site.model.script(({ isSummary }) => (isSummary ? undefined : LONG));
  const ana = await person("ana", "admin");
  const { page } = ana;
  const key = await startThread(page, "The ticket is PAY-2841");
  await ana.say(key, "Go on");

  await page.getByRole("button", { name: "Context:" }).click();
  const meter = page.getByRole("dialog", { name: "Context" });
  const { total, window } = await ana.api.sessions.context.query({ key });
  await expect(meter).toContainText(`${total.toLocaleString("en")} of 128,000 tokens`);
  const parts = await meter.getByRole("definition").allTextContents();
  expect(parts.reduce((sum, part) => sum + Number(part.replaceAll(",", "")), 0)).toBe(window);
  await meter.getByLabel("Fact to pin").fill("Refunds need approval");
  await button(page, "Pin").click();
  await expect(button(page, "Unpin Refunds need approval")).toBeVisible();
  await expectAccessible(page);

  await expect(page.getByText("Summarised")).toHaveCount(0);
  await button(page, "Compact now").click();
  await expect(page.getByText("Summarised")).toHaveCount(4);
  await page.keyboard.press("Escape");
  await ana.say(key, "After the compaction");
  await marker(page).click();
  await expect(messages(page)).toContainText(
    /Someone asked for it.*before, .* after.*Decisions.*Ledger.*Refunds need approval.*PAY-2841/s,
  );
  await expectAccessible(page);

  await page.goto(`/admin/sessions/${key}`);
  await expect(
    page.getByRole("img", { name: /Context size over time.*1 compaction/ }),
  ).toBeVisible();
  await page.getByRole("link", { name: "Compacted to" }).click();
  await expect(messages(page).locator("[aria-current]")).toContainText("Compacted");
  await expectAccessible(page);

  await page.getByRole("link", { name: "Open as a chat" }).click();
  await page.waitForURL("**/chat/*");
  await marker(page).click();
  await button(page, "Branch").click();
  await expect(page.getByRole("heading", { name: "(fork)" })).toBeVisible();
  await expect(messages(page)).toContainText("Go on");
  await expect(marker(page)).toHaveCount(0);

  await page.goBack();
  await marker(page).click();
  await button(page, "Restore").click();
  await page.getByRole("dialog").getByRole("button", { name: "Restore" }).click();
  await expect(page.getByRole("link", { name: "Restored" })).toBeAttached();
  await expect(messages(page)).toContainText("Go on");
  await expect(messages(page)).not.toContainText("After the compaction");
});

test("a reset leaves a marker that opens the earlier transcript", async ({ person }) => {
  const { page } = await person("ana");
  await startThread(page, "Before");
  await expect(messages(page)).toContainText("You said: Before");
  await send(page, "/reset After");
  await expect(messages(page)).toContainText("You said: After");
  await expect(messages(page)).not.toContainText("Before");

  await page.getByRole("link", { name: "Open earlier messages" }).click();
  await expect(messages(page)).toContainText("You said: Before");
  await page.getByRole("link", { name: "Back to the current one" }).click();
  await expect(messages(page)).toContainText("You said: After");
});

test("the latest marker opens without scrolling its heading away", async ({ site, person }) => {
  site.model.script(({ isSummary }) => (isSummary ? undefined : LONG));
  const { page, say } = await person("ana");
  const key = await startThread(page, "The ticket is PAY-2841");
  await say(key, "Go on");
  await say(key, "/compact");
  await page.setViewportSize({ width: 360, height: 560 });
  await marker(page).click();
  await expect(button(page, "Go to the latest message")).toBeVisible();
  await expect(page.getByText("Someone asked for it")).toBeAttached();
  await expect(button(page, "Restore")).not.toBeInViewport();
  await expect(marker(page)).toBeInViewport();
});
