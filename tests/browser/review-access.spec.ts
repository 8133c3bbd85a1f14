import { isMissing } from "../support/programs";
import { button, expect, expectAccessible, messages, test } from "./fixtures";

test.skip(isMissing("chromium"));
test.use({ siteOptions: { config: { review: { access: "reason" } } } });

test("an admin states a reason, and the owner is told before and after", async ({ person }) => {
  const ana = await person("ana");
  await expect(ana.page.getByText("An admin must state a reason")).toBeVisible();
  const key = await ana.thread();
  await ana.say(key, "About my salary");

  const { page } = await person("root", "admin");
  await page.goto(`/admin/sessions/${key}`);
  await page.getByRole("textbox", { name: "Reason" }).fill("It cost $400");
  await expect(page.locator("html")).not.toContainText("salary");
  await expectAccessible(page);
  await button(page, "Open the thread").click();
  await expect(messages(page)).toContainText("About my salary");

  await ana.page.goto("/settings/privacy");
  await expect(ana.page.getByRole("list", { name: "Admins' visits" })).toContainText(
    "It cost $400",
  );
});
