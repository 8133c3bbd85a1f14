import { text } from "node:stream/consumers";
import { isMissing } from "../support/programs";
import {
  button,
  chooseFromThreadMenu,
  composer,
  expect,
  expectAccessible,
  gate,
  messages,
  send,
  sidebar,
  startThread,
  test,
} from "./fixtures";

test.skip(isMissing("chromium"));

const group = (page, name: string) => sidebar(page).getByRole("list", { name }).getByRole("link");

test("a thread is renamed, pinned, exported, archived with Undo, and deleted", async ({
  person,
}) => {
  const { page } = await person("ana");
  await startThread(page, "Plan the offsite");
  await expect(group(page, "Recent")).toHaveText(["Plan the offsite"]);

  await chooseFromThreadMenu(page, "Rename");
  await expect(page.getByLabel("Title")).toBeFocused();
  await page.keyboard.type("Offsite");
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("Offsite · Tacet");
  await expect(button(page, "Thread options")).toBeFocused();
  await chooseFromThreadMenu(page, "Pin");
  await expect(group(page, "Pinned")).toHaveText(["Offsite"]);

  await chooseFromThreadMenu(page, "Export");
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Markdown" }).click();
  expect(await text(await (await download).createReadStream())).toContain(
    "You said: Plan the offsite",
  );

  await chooseFromThreadMenu(page, "Archive");
  await button(page, "Archived").click();
  await expect(group(page, "Archived")).toHaveText(["Offsite"]);
  await expect(composer(page)).toHaveCount(0);
  await button(page, "Undo").click();
  await expect(group(page, "Pinned")).toHaveText(["Offsite"]);

  await group(page, "Pinned").hover();
  await button(page, "Options for Offsite").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page, "Delete").click();
  await expect(page.getByRole("switch")).toBeVisible();
  await expect(sidebar(page).getByRole("link")).toHaveCount(0);
});

test("a fork starts from the chosen message", async ({ person }) => {
  const { page } = await person("ana");
  await startThread(page, "One");
  await send(page, "Two");
  await expect(messages(page)).toContainText("You said: Two");
  await button(page, "Fork from here").nth(1).click();
  await expect(page.getByRole("heading", { name: "One (fork)" })).toBeVisible();
  await expect(messages(page)).toContainText("You said: One");
  await expect(messages(page)).not.toContainText("Two");
});

test("a shared thread reaches the team live, names its authors and is marked unread", async ({
  person,
}) => {
  const [ana, ben] = [await person("ana"), await person("ben")];
  const key = await startThread(ana.page, "Release notes");
  await chooseFromThreadMenu(ana.page, "Share");
  await ana.page.getByLabel("Team can read").check();
  await expect(ana.page.getByRole("dialog")).toContainText("what the agent recalled");
  await expectAccessible(ana.page);
  await button(ana.page, "Save").click();

  await group(ben.page, "Team").click();
  await expect(ben.page.getByText("You can read ana's thread")).toBeVisible();
  await ana.page.getByRole("link", { name: "New thread" }).click();
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  await send(ben.page, "Add the login fix");

  const unread = sidebar(ana.page).getByRole("img", { name: "Unread" });
  await unread.click();
  await expect(messages(ana.page)).toContainText(/anaRelease notes.*benAdd the login fix/);
  await expect.poll(async () => (await ana.row(key)).unread).toBe(false);

  await ana.api.sessions.patch.mutate({ key, visibility: "private" });
  await expect(ben.page.getByText("There is no such thread")).toBeVisible();
  await expect(group(ben.page, "Team")).toHaveCount(0);
  await ana.api.sessions.patch.mutate({ key, visibility: "team-read" });
  await expect(messages(ben.page)).toContainText("Add the login fix");
});

test("a busy team does not push one's own threads out of the sidebar, nor the reverse", async ({
  person,
}) => {
  const [ana, ben] = [await person("ana"), await person("ben")];
  await ana.thread({ label: "Mine" });
  const share = async (label?: string) =>
    ben.api.sessions.patch.mutate({ key: await ben.thread({ label }), visibility: "team" });
  for (let i = 0; i < 24; i++) await share();
  await ana.page.reload();
  await expect(group(ana.page, "Team")).toHaveCount(20);
  await expect(group(ana.page, "Recent")).toHaveText(["Mine"]);
  // The click comes while the list is being refreshed.
  const [refreshing, clicked] = [gate(), gate()];
  await ana.page.route(/sessions\.list/, async (route) => {
    const response = await route.fetch();
    if ((await response.text()).includes("Newest")) {
      refreshing.open();
      await clicked.opened;
    }
    await route.fulfill({ response });
  });
  await share("Newest");
  await refreshing.opened;
  await button(ana.page, "Show older").click();
  clicked.open();
  await expect(group(ana.page, "Team")).toHaveCount(25);
  await ana.page.unrouteAll({ behavior: "wait" });

  for (let i = 0; i < 45; i++) await ana.thread();
  await ana.page.reload();
  await expect(group(ana.page, "Recent")).toHaveCount(20);
  await expect(group(ana.page, "Team")).toHaveCount(20);
});

test("a draft waits while its writer looks at another thread", async ({ person }) => {
  const { page } = await person("ana");
  await startThread(page, "One");
  await composer(page).fill("Half a thought");
  await startThread(page, "Two");
  await expect(composer(page)).toHaveValue("");
  await page.setViewportSize({ width: 360, height: 700 });
  await button(page, "Open sidebar").click();
  await expectAccessible(page);
  await sidebar(page).getByRole("link", { name: "One" }).click();
  await expect(composer(page)).toHaveValue("Half a thought");
});

test("the admin's list follows its filters", async ({ person }) => {
  const [ana, ben] = [await person("ana", "admin"), await person("ben")];
  await ana.page.goto("/admin/sessions?view=all");
  await ana.thread({ label: "Budget" });
  await ben.thread({ label: "Holiday", incognito: true });
  const titles = ana.page.getByRole("table").getByRole("link");
  await expect(titles).toHaveText(["Holiday", "Budget"]);
  await expectAccessible(ana.page);

  await ana.page.getByLabel("Person").selectOption("ben");
  await expect(titles).toHaveText(["Holiday"]);
  await titles.click();
  await ana.page.getByRole("link", { name: "All sessions" }).click();
  await expect(titles).toHaveText(["Holiday"]);
  await ana.page.getByLabel("Kind").selectOption("Cron job");
  await button(ana.page, "Clear filters").click();
  await expect(titles).toHaveCount(2);
});

test("an export has the conversation after /new, and the earlier transcript that is on screen", async ({
  person,
}) => {
  const { page, say } = await person("ana");
  async function exported() {
    await chooseFromThreadMenu(page, "Export");
    const download = page.waitForEvent("download");
    await page.getByRole("link", { name: "Markdown" }).click();
    return text(await (await download).createReadStream());
  }
  const key = await startThread(page, "Before");
  await expect(messages(page)).toContainText("You said: Before");
  await say(key, "/new");
  expect(await exported()).toContain("You said: Before");
  await say(key, "After");
  expect(await exported()).toContain("You said: After");
  await page.getByRole("link", { name: "Open earlier messages" }).click();
  await expect(messages(page)).toContainText("You said: Before");
  expect(await exported()).toContain("You said: Before");
});

test("an invalid field is named as its form names it", async ({ person, errors }) => {
  errors.allow(/status of 400/);
  const { page } = await person("ana");
  await startThread(page, "Hello");
  await chooseFromThreadMenu(page, "Rename");
  await page.getByLabel("Title").fill("   ");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toHaveText("Title: must not be empty");
});

test("a fork from the drawer of a phone closes it", async ({ person }) => {
  const { page } = await person("ana");
  await startThread(page, "One");
  await page.setViewportSize({ width: 360, height: 700 });
  await button(page, "Open sidebar").click();
  await button(page, "Options for One").press("Enter");
  await page.getByRole("menuitem", { name: "Fork" }).click();
  await expect(page.getByRole("heading", { name: "One (fork)" })).toBeVisible();
  await expect(page.getByRole("dialog")).toHaveCount(0);
});
