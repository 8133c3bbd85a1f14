import fs from "node:fs";
import path from "node:path";
import { isMissing } from "../support/programs";
import { button, expect, expectAccessible, test } from "./fixtures";

const maintenance = { mode: "warn", conversations: "prune", maxEntries: 2 };

test.skip(isMissing("chromium"));
test.use({ siteOptions: { config: { session: { maintenance } } } });

test("an admin previews a cleanup, and the run removes what the preview listed", async ({
  site,
  person,
}) => {
  const { page, api, say, thread } = await person("ana", "admin");
  const keys = [];
  for (let i = 0; i < 5; i++) await say((keys[i] = await thread()), `Topic ${i}`);
  const left = async () =>
    (await api.sessions.list.query({})).sessions.filter(({ key }) => keys.includes(key));

  await page.goto("/admin/maintenance");
  await expect(page.getByText("of 10 GB")).toBeVisible();
  await expect(button(page, "Run cleanup")).toBeDisabled();
  await button(page, "Preview").click();
  await expect(page.getByText("A cleanup would remove 3 sessions")).toBeVisible();
  await expect(page.getByRole("row").filter({ hasText: "Over the cap" })).toContainText(
    keys.slice(0, 3),
  );
  expect(await left()).toHaveLength(5);
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 720 });
  await expectAccessible(page);

  await button(page, "Run cleanup").click();
  await button(page, "Remove").click();
  await expect(page.getByText("Removed 3 sessions")).toBeVisible();
  await expect(page.getByText("in 3 files")).toBeVisible();
  expect(await left()).toHaveLength(2);
  expect(fs.readdirSync(path.join(site.dir, "agents/main/sessions"))).toHaveLength(3);
});
