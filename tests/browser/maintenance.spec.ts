import fs from "node:fs";
import path from "node:path";
import { isMissing } from "../support/programs";
import { button, chooseFromThreadMenu, expect, expectAccessible, test } from "./fixtures";

const maintenance = { mode: "warn", conversations: "prune", maxEntries: 2 };

test.skip(isMissing("chromium"));
test.use({ siteOptions: { config: { session: { maintenance } } } });

test("an admin previews a cleanup, and the run removes what the preview listed", async ({
  site,
  person,
}) => {
  const { page, api, say, thread } = await person("ana", "admin");
  const keys = [];
  for (let i = 0; i < 5; i++)
    await say((keys[i] = await thread({ label: `Topic ${i}` })), `Topic ${i}`);
  const left = async () =>
    (await api.sessions.list.query({})).sessions.filter(({ key }) => keys.includes(key));

  await page.goto("/admin/maintenance");
  await expect(page.getByText("of 10 GB")).toBeVisible();
  await expect(button(page, "Run cleanup")).toBeDisabled();
  await button(page, "Preview").click();
  await expect(page.getByText("A cleanup would remove 3 sessions")).toBeVisible();
  await expect(page.getByRole("row").filter({ hasText: "Over the cap" })).toContainText(
    [0, 1, 2].map((i) => new RegExp(`Topic ${i}Thread · ana · `)),
  );
  expect(await left()).toHaveLength(5);
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 720 });
  await expectAccessible(page);

  // Planned afresh, the cleanup would now take a fourth.
  await say(await thread(), "One more");
  await button(page, "Run cleanup").click();
  await button(page, "Remove").click();
  await expect(page.getByText("Removed 3 sessions")).toBeVisible();
  await expect(page.getByText("in 3 files")).toBeVisible();
  expect(await left()).toHaveLength(2);
  expect(fs.readdirSync(path.join(site.dir, "agents/main/sessions"))).toHaveLength(3);
});

test("a deleted thread is restored from the bin, and a hold keeps it from going for good", async ({
  person,
}) => {
  const [ana, root] = [await person("ana"), await person("root", "admin")];
  const key = await ana.thread({ label: "Offsite" });
  const { page } = ana;
  async function remove() {
    await page.goto(`/chat/${key}`);
    await chooseFromThreadMenu(page, "Delete");
    await button(page, "Delete").click();
    await expect(button(page, "Undo")).toBeVisible();
    await page.goto("/settings/bin");
  }
  await remove();
  await expect(page.getByText("Goes for good in")).toBeVisible();
  await button(page, "Restore").click();
  await expect(page.getByRole("link", { name: "Offsite" })).toBeVisible();

  await root.page.goto(`/admin/sessions/${key}`);
  await chooseFromThreadMenu(root.page, "Place hold");
  await root.page.getByLabel("Reason").fill("Case 12");
  await button(root.page, "Place hold").click();
  await expect(root.page.getByText("On hold", { exact: true })).toBeVisible();
  await remove();
  await expect(page.getByText("Stays until an admin releases the hold")).toBeVisible();
  await expect(button(page, "Delete Offsite for good")).toBeDisabled();
  await expectAccessible(page);

  await root.page.goto("/admin/maintenance");
  await button(root.page, "Release").click();
  await root.page.getByRole("dialog").getByRole("button", { name: "Release" }).click();
  await button(page, "Empty bin").click();
  await button(page, "Delete for good").click();
  await expect(page.getByText("The bin is empty")).toBeVisible();
});

test("a retention rule says what it would delete before it is saved", async ({ site, person }) => {
  const { page, api } = await person("root", "admin");
  const folder = path.join(site.dir, "agents/main/sessions");
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, "old.jsonl.deleted.2020-01-01T00-00-00Z"), "");
  await api.groups.create.mutate({ name: "Legal", members: ["root"] });
  await page.goto("/admin/maintenance");
  const rule = (name: string) => page.getByRole("row").filter({ hasText: name });
  await expect(rule("Cron job")).toContainText("after 1 day");

  await button(page, "Change: Archive files").click();
  await page.getByLabel("Days").fill("7");
  await button(page, "Save").click();
  await expect(page.getByText("the next cleanup removes 1 old file for good")).toBeVisible();
  await button(page, "Save anyway").click();
  await expect(rule("Archive files").last()).toContainText("Deleted for good after 7 days");

  await page.getByLabel("Add a rule for a group").selectOption("Legal");
  await page.getByLabel("Days").fill("365");
  await button(page, "Save").click();
  await expect(rule("Legal")).toContainText("after 365 days");
  await page.goto("/settings/privacy");
  await expect(page.getByText("deleted for good 365 days after")).toBeVisible();
});
