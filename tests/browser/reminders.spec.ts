import { isMissing } from "../support/programs";
import { button, expect, expectAccessible, messages, send, startThread, test } from "./fixtures";

test.skip(isMissing("chromium"));
test.use({ timezoneId: "Asia/Tokyo" });

test("a member's reminders take the browser's zone, run in the thread, and end in Settings", async ({
  site,
  person,
}) => {
  site.model.script(({ messages, lastUserText }) => {
    if (messages.at(-1).role !== "user") return "Noted.";
    if (lastUserText.includes("[Reminder")) return "Time to stretch.";
    const weekly = { text: "Plan the week", when: "0 9 * * MON" };
    const input = lastUserText.includes("Monday") ? weekly : { text: "Stretch", when: "PT1S" };
    return { toolCalls: [{ name: "reminder", arguments: input }] };
  });
  const { page } = await person("ana");
  await startThread(page, "Every Monday at 9, ask for my plan");
  await expect(messages(page)).toContainText("Noted.");
  await send(page, "Remind me in a second");
  await expect(messages(page)).toContainText("Time to stretch.");

  await page.goto("/settings/reminders");
  const row = page.getByRole("list", { name: "Reminders" }).getByRole("listitem");
  await expect(row).toContainText([/Plan the week.*Monday.*9:00/]);
  await expect(page.getByLabel("Time zone")).toHaveValue("Asia/Tokyo");
  await page.getByLabel("Time zone").selectOption("Europe/Berlin");
  await button(page, "Save").click();
  await expect(page.getByText("This browser is in Asia/Tokyo")).toBeVisible();
  await page.reload();
  await expect(page.getByLabel("Time zone")).toHaveValue("Europe/Berlin");
  await expect(row).toContainText(/Next: .* 9:00/);

  await page.setViewportSize({ width: 360, height: 720 });
  await expectAccessible(page);
  await button(page, "End").click();
  await button(page, "End reminder").click();
  await expect(page.getByText("No reminders")).toBeVisible();
});
