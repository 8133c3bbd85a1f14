import { isMissing } from "../support/programs";
import {
  OFFLINE,
  button,
  composer,
  expect,
  expectAccessible,
  messages,
  send,
  sidebar,
  startThread,
  test,
} from "./fixtures";

test.skip(isMissing("chromium"));

const background = (page) => page.evaluate("getComputedStyle(document.body).backgroundColor");
const ended = (page) => page.getByRole("heading", { name: "This thread has ended" });

test("an admin sees a member's incognito thread, another member cannot, and a restart ends it", async ({
  site,
  person,
  errors,
}) => {
  errors.allow(OFFLINE);
  errors.allow(/status of 404/);
  const [ana, ben, chen] = [
    await person("ana", "admin"),
    await person("ben"),
    await person("chen"),
  ];
  await ana.page.goto("/admin/sessions?view=all");
  const adminFeed = await ana.watch("sessions.events", { everyone: true });
  const memberFeed = await chen.watch("sessions.events");

  const ordinary = await startThread(ben.page, "Plan the offsite");
  const key = await startThread(ben.page, "Ask for a raise", { incognito: true });
  await expect(messages(ben.page)).toContainText("You said: Ask for a raise");
  await ben.page.reload();
  await expect(
    sidebar(ben.page).getByRole("link", { name: "Incognito Ask for a raise" }),
  ).toBeVisible();

  const row = ana.page.getByRole("row", { name: "Ask for a raise" });
  await expect(row).toContainText("Incognito");
  await expect(row).toContainText("ben");
  await row.getByRole("link").click();
  await expect(messages(ana.page)).toContainText("You said: Ask for a raise");
  await expect(composer(ana.page)).toHaveCount(0);
  await expect(ana.page).toHaveTitle("Tacet");
  await adminFeed.until((event) => event.session?.key === key);

  // Events keep their order, so once this one has come, any about the incognito thread would have.
  await ben.api.sessions.patch.mutate({ key: ordinary, visibility: "team-read" });
  await memberFeed.until((event) => event.session?.key === ordinary);
  expect(JSON.stringify(memberFeed.events)).not.toContain(key);
  await expect(sidebar(chen.page).getByRole("link")).toHaveText([/Plan the offsite/]);
  const notFound = { data: { code: "NOT_FOUND" } };
  await expect(chen.row(key)).rejects.toMatchObject(notFound);
  await expect(chen.entries(key)).rejects.toMatchObject(notFound);
  await expect(chen.say(key, "Hello")).rejects.toMatchObject(notFound);
  expect((await chen.watch("chat.events", { key })).events[0]).toMatchObject(notFound.data);
  await chen.page.goto(`/chat/${key}`);
  await expect(ended(chen.page)).toBeVisible();
  await chen.page.goto(`/admin/sessions/${key}`);
  await expect(chen.page.getByText("Only admins can open this")).toBeVisible();

  await site.stop();
  await site.start();
  await expect(ended(ben.page)).toBeVisible();
  await expect(ended(ana.page)).toBeVisible();
  await expect(sidebar(ben.page).getByRole("link")).toHaveText(["Plan the offsite"]);
  await sidebar(ben.page).getByRole("link").click();
  await expect(messages(ben.page)).toContainText("You said: Plan the offsite");
});

test("the switch changes the whole screen and states the limits, and End now ends the thread", async ({
  site,
  person,
}) => {
  const call = { name: "write", arguments: { path: "note.md", content: "Kept" } };
  site.model.script(({ messages }) => (messages.length === 1 ? { toolCalls: [call] } : "Saved."));
  const { page } = await person("ben");
  const usual = await background(page);
  await page.getByRole("switch", { name: "Incognito" }).check();
  const veiled = await background(page);
  expect(veiled).not.toBe(usual);
  await expect(page.getByRole("list", { name: "What incognito does" })).toContainText(
    "whoever runs the gateway",
  );
  await expectAccessible(page);

  await send(page, "Save a note");
  await button(page, "Stop asking for any tool").click();
  await expect(page.getByRole("button", { name: "write note.md" })).toContainText(
    "Outside incognito",
  );
  await expect(page.getByText("Ends in 24 hours if idle")).toBeVisible();
  expect(await background(page)).toBe(veiled);
  await expectAccessible(page);

  await button(page, "End now").click();
  await page.getByRole("dialog").getByRole("button", { name: "End now" }).click();
  await expect(ended(page)).toBeVisible();
  await expect(sidebar(page).getByRole("link")).toHaveCount(0);
  expect(await background(page)).toBe(usual);
});

test("no field about an incognito thread is saved by the browser or checked for spelling", async ({
  person,
}) => {
  const [ana, { page }] = [await person("ana", "admin"), await person("ben")];
  const key = await startThread(page, "Ask for a raise", { incognito: true });
  async function expectPrivate(field) {
    await expect(field).toHaveAttribute("autocomplete", "off");
    await expect(field).toHaveAttribute("spellcheck", "false");
  }

  await expectPrivate(composer(page));
  await button(page, "Bad reply").click();
  await expectPrivate(page.getByLabel("Comment"));
  await button(page, "Cancel").click();
  await button(page, "Thread options").click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await expectPrivate(page.getByRole("textbox", { name: "Title" }));
  await ana.page.goto(`/admin/sessions/${key}`);
  await expectPrivate(ana.page.getByRole("textbox", { name: "Note" }));
});

test.describe("where only admins may go incognito", () => {
  test.use({ siteOptions: { config: { session: { incognito: { allow: "admins" } } } } });

  test("a member gets no switch", async ({ person }) => {
    const [ana, ben] = [await person("ana", "admin"), await person("ben")];
    await expect(ana.page.getByRole("switch")).toBeVisible();
    await expect(composer(ben.page)).toBeVisible();
    await expect(ben.page.getByRole("switch")).toHaveCount(0);
  });
});
