import { button, expect, expectAccessible, gate, messages, startThread, test } from "./fixtures";

const BAD_KEY = { error: { status: 401, body: { error: { message: "Bad key quokka" } } } };

test("an admin works through what needs attention", async ({ person, site, errors }) => {
  const [root, ben] = [await person("root", "admin"), await person("ben")];
  const { page } = root;
  await ben.say(await ben.thread({ label: "Healthy" }), "Hello");

  const rated = await startThread(ben.page, "Plan the offsite");
  await button(ben.page, "Bad reply").click();
  await expect(ben.page.getByRole("dialog")).toContainText("Admins see your rating and comment");
  await ben.page.getByLabel("Comment").fill("It only repeats me");
  await button(ben.page, "Send rating").click();
  await expect(button(ben.page, "Bad reply")).toHaveAttribute("aria-pressed", "true");

  const failed = await ben.thread({ label: "Invoices" });
  site.model.script(({ lastUserText }) => (lastUserText.includes("Total") ? BAD_KEY : undefined));
  for (const text of ["Total them", "Where is the wombat?", "Total again"])
    await ben.say(failed, text);

  await page.goto("/admin/sessions");
  const titles = page.getByRole("table").getByRole("link");
  await expect(titles).toHaveText(["Invoices", "Plan the offsite"]);
  await expect(page.getByRole("row", { name: "Invoices" })).toContainText("Failed turn ×2");
  await page.getByLabel("Select Invoices").check();
  await expectAccessible(page);

  await titles.first().click();
  const flags = page.getByRole("list", { name: "Flags" }).getByRole("link");
  const current = messages(page).locator("[aria-current]");
  await expect(flags).toHaveCount(2);
  for (const index of [0, 1]) {
    await page.keyboard.press("n");
    await expect(flags.nth(index)).toHaveAttribute("aria-current", "true");
    await expect(current).toContainText("Bad key");
  }
  await page.keyboard.press("Control+k");
  await page.keyboard.type("wombat");
  await page.getByRole("option", { name: "Where is the wombat?" }).first().click();
  await expect(current).toContainText("wombat");
  expect(page.url()).toContain("/admin/sessions/");

  await page.getByRole("textbox", { name: "Note" }).pressSequentially("Key rotated, just now");
  await button(page, "Add note").click();
  await expect(button(page, "Delete note")).toBeVisible();
  await expect(page.getByRole("textbox", { name: "Note" })).toHaveValue("");
  await expectAccessible(page);
  await page.keyboard.press("r");
  await expect(page.getByText("Reviewed by root")).toBeVisible();
  await page.keyboard.press("j");
  await expect(page.getByText("It only repeats me")).toBeVisible();

  const hold = gate();
  site.model.script(() => ({ text: "Thinking it over", chunks: 3, hold: hold.opened }));
  const stopped = ben.say(rated, "More");
  await button(page, "Stop").click();
  expect((await stopped).status).toBe("aborted");
  hold.open();

  await page.getByRole("link", { name: "All sessions" }).click();
  await expect(titles).toHaveText(["Plan the offsite"]);
  await page.getByLabel("Select all").check();
  await button(page, "Mark reviewed").click();
  await expect(page.getByText("Nothing needs attention")).toBeVisible();

  await page.getByRole("searchbox").fill("quokka");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("list", { name: "Matches" }).getByRole("link")).toHaveCount(2);
  expect(page.url()).not.toContain("quokka");
  await button(page, "Clear").click();

  await button(page, "Show all sessions").click();
  await page.getByLabel("Person").selectOption("ben");
  await page.getByLabel("Order").selectOption("Most tokens");
  await page.getByLabel("Last active from").fill("2020-01-01");
  await page.reload();
  await expect(titles).toHaveCount(3);
  await expect(page.getByLabel("Last active from")).toHaveValue("2020-01-01");

  errors.allow(/404/);
  await ben.page.close();
  await root.api.users.erase.mutate({ username: "ben" });
  await page.reload();
  await expect(page.getByText('There is no user "ben".')).toBeVisible();
  await expect(page.getByLabel("Person")).toHaveValue("ben");
  await button(page, "Clear filters").click();
  await expect(page.getByLabel("Person")).toHaveValue("");
});
