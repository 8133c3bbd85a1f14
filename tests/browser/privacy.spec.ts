import { isMissing } from "../support/programs";
import { button, chooseFromThreadMenu, expect, expectAccessible, messages, test } from "./fixtures";

test.skip(isMissing("chromium"));

async function menuOf(page): Promise<string[]> {
  await button(page, "Thread options").click();
  await expect(page.getByRole("menuitem").first()).toBeVisible();
  const items = await page.getByRole("menuitem").allTextContents();
  await page.keyboard.press("Escape");
  return items;
}

async function teamThread(owner, teammate) {
  const key = await owner.thread();
  await owner.say(key, "Plan the offsite");
  await owner.api.sessions.patch.mutate({ key, visibility: "team" });
  await teammate.say(key, "Lisbon");
  return key;
}

test("Privacy words what an admin did, and pages", async ({ person }) => {
  const [ana, root] = [await person("ana"), await person("root", "admin")];
  const key = await teamThread(ana, root);
  for (let i = 0; i < 50; i++) await root.api.sessions.export.query({ key });
  const copy = await root.api.sessions.fork.mutate({ key });
  await root.api.sessions.patch.mutate({ key: copy.key, visibility: "team-read" });

  await root.page.goto(`/admin/sessions/${key}`);
  await expect(messages(root.page)).toContainText("Lisbon");
  await chooseFromThreadMenu(root.page, "Unshare");
  await expect(root.page.getByRole("dialog")).toContainText("ana will see that you unshared it");
  await button(root.page, "Unshare").click();
  await expect(root.page.getByText("Team can write")).toBeHidden();
  expect(await menuOf(root.page)).toEqual(["Fork", "Export", "Place hold", "Delete"]);

  const incognito = await ana.thread({ incognito: true });
  await root.page.goto(`/admin/sessions/${incognito}`);
  await expect(root.page.getByText("No messages yet")).toBeVisible();
  expect(await menuOf(root.page)).toEqual(["End now"]);
  await root.page.goto("/admin/audit");
  await root.api.sessions.delete.mutate({ key: incognito });
  await root.page
    .getByRole("combobox", { name: "Action" })
    .selectOption("Admins' copies passed on");
  await expect(root.page.getByRole("row", { name: "A copy of ana's thread" })).toHaveCount(1);

  await ana.page.goto("/settings/privacy");
  const visits = ana.page.getByRole("list", { name: "Admins' visits" }).getByRole("listitem");
  await expect(visits).toContainText([
    "root ended one of your incognito threads",
    "root unshared Plan the offsite",
    "root let the team read a copy of Plan the offsite",
    "root made a copy of Plan the offsite",
  ]);
  await expect(visits).toHaveCount(50);
  await ana.page.getByRole("main").getByRole("button", { name: "Show older" }).click();
  await expect(visits).toHaveCount((await ana.api.audit.visits.query()).length);
});

test("a viewer unshares and deletes their own thread, whose names stay", async ({
  person,
  site,
}) => {
  const [ana, ben] = [await person("ana"), await person("ben")];
  const [key, alone] = [await teamThread(ana, ben), await ana.thread()];
  await ana.say(alone, "Only me");
  await ana.page.goto("about:blank");
  await site.operator().api.users.update.mutate({ username: "ana", role: "viewer" });
  const name = (username: string) => messages(ana.page).getByText(username, { exact: true });

  await ana.page.goto(`/chat/${alone}`);
  await expect(messages(ana.page)).toContainText("Only me");
  await expect(name("ana")).toHaveCount(0);
  await expect(ana.page.getByText("As a viewer, you can read your thread")).toBeVisible();

  await ana.page.goto(`/chat/${key}`);
  expect(await menuOf(ana.page)).toEqual(["Move to folder", "Unshare", "Export", "Delete"]);
  await chooseFromThreadMenu(ana.page, "Unshare");
  await expectAccessible(ana.page);
  await button(ana.page, "Unshare").click();
  await expect(ana.page.getByText("Team can write")).toBeHidden();
  for (const username of ["ana", "ben"]) await expect(name(username)).toBeVisible();

  await chooseFromThreadMenu(ana.page, "Delete");
  await button(ana.page, "Delete").click();
  // Behind a dialog, nothing is found by its role.
  await expect(ana.page.getByRole("dialog")).toBeHidden();
  await expect(ana.page.getByRole("link", { name: "Plan the offsite" })).toHaveCount(0);
  await expect(ana.row(key)).rejects.toThrow("no such session");
});

test("the erase dialog counts team threads and hands them over", async ({ person }) => {
  const [ana, ben, { page }] = [
    await person("ana"),
    await person("ben"),
    await person("root", "admin"),
  ];
  const key = await teamThread(ana, ben);
  await ana.page.close();

  await page.goto("/admin/people");
  await button(page, "Manage ana").click();
  await page.getByRole("menuitem", { name: "Erase" }).click();
  await expect(page.getByRole("dialog")).toContainText(
    "1 shared thread, with 1 message by teammates",
  );
  const heirs = page.getByLabel("Hand their shared threads to");
  await expect(heirs.getByRole("option")).toHaveText(["Nobody: erase them", "ben", "root"]);
  await heirs.selectOption("ben");
  await page.getByLabel("Type their username").fill("ana");
  await expectAccessible(page);
  await button(page, "Erase for good").click();

  await expect(page.getByText("Erased ana. Their shared threads are now ben's.")).toBeVisible();
  expect(await ben.row(key)).toMatchObject({ owner: "ben" });
});
