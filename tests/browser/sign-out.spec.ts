import type { Page } from "@playwright/test";
import { PASSWORD } from "../support/settings";
import { isMissing } from "../support/programs";
import {
  OFFLINE,
  button,
  composer,
  expect,
  expectAccessible,
  gate,
  messages,
  startThread,
  test,
} from "./fixtures";

test.skip(isMissing("chromium"));

// Requests that were under way when a sign-in ended.
test.beforeEach(({ errors }) => errors.allow(/status of 401/));

async function signOut(page: Page) {
  await page.getByRole("button", { name: "ana" }).click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
}

async function signIn(page: Page, username: string) {
  await page.getByLabel("Username").fill(username);
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Sign in").click();
}

async function openWindow(beside: Page, path: string) {
  const page = await beside.context().newPage();
  await page.goto(path);
  return page;
}

/** Headless Chromium calls every tab visible. */
const hide = (page: Page) =>
  page.evaluate(`Object.defineProperty(document, "hidden", { value: true });
    dispatchEvent(new Event("visibilitychange"))`);

/** A hidden tab on an incognito thread. */
async function hiddenIncognito(beside: Page) {
  const page = await openWindow(beside, "/");
  await startThread(page, "A secret", { incognito: true });
  await expect(messages(page)).toContainText("You said: A secret");
  await hide(page);
  return page;
}

test("signing out ends the cookie and clears every window, with no question asked", async ({
  person,
}) => {
  const { page, api } = await person("ana");
  const hidden = await hiddenIncognito(page);
  const memory = await openWindow(page, "/settings/memory");
  await memory.getByLabel("MEMORY.md").pressSequentially("Unsaved");
  const dialogs = [];
  memory.on("dialog", (dialog) => dialogs.push(dialog.type()));

  await signOut(page);
  for (const each of [page, hidden, memory]) {
    await expect(each.getByText("You signed out, so this window was cleared")).toBeVisible();
  }
  expect(dialogs).toEqual([]);
  await expect(api.auth.profile.query()).rejects.toThrow("Sign in");
  const cookies = await page.context().cookies();
  expect(cookies.map(({ name }) => name)).not.toContain("next-auth.session-token");
});

test("next-auth's own sign-out page clears a hidden tab too", async ({ person }) => {
  const { page } = await person("ana");
  const hidden = await hiddenIncognito(page);
  await page.goto("/api/auth/signout");
  await button(page, "Sign out").click();
  await expect(hidden.getByText("Your sign-in expired or was ended")).toBeVisible();
});

test("Settings lists a person's browsers, and signs out one or all the others", async ({
  person,
}) => {
  const others = [await person("ana"), await person("ana"), await person("ana")];
  for (const other of others) await expect(composer(other.page)).toBeVisible();
  const { page } = await person("ana");
  await page.goto("/settings");
  const rows = page.getByRole("list", { name: "Sign-ins" }).getByRole("listitem");
  await expect(rows).toHaveText([
    /Chrome.* on .*This browser/,
    /Last used/,
    /Last used/,
    /Last used/,
  ]);
  await expectAccessible(page);

  await rows.last().getByRole("button", { name: "Sign out" }).click();
  await expect(rows).toHaveCount(3);
  await expect(others[0].page.getByText("Your sign-in expired or was ended")).toBeVisible();
  await button(page, "Sign out all others").click();
  await expect(rows).toHaveCount(1);
  for (const other of others) await other.page.waitForURL("**/sign-in");
  await button(page, "Sign out").click();
  await page.waitForURL("**/sign-in");
});

test("a window that missed a change of person saves nothing for the next one", async ({
  site,
  person,
}) => {
  const { page } = await person("ana");
  await page.goto("/settings/memory");
  await page.getByLabel("MEMORY.md").fill("A note of ana's");
  await hide(page);
  // Only the cookie changes, so no window or stream tells this page. Nor may a check of its own.
  const checks = gate();
  await page.route("**/auth.state*", (route) => checks.opened.then(() => route.continue()));
  await page.context().clearCookies();
  const ben = await site.signIn(page.context(), "ben");

  const saved = page.waitForResponse("**/memory.write*");
  await button(page, "Save").click();
  expect((await saved).status()).toBe(401);
  checks.open();
  await expect(page.getByText("signed in anew from another window")).toBeVisible();
  await expectAccessible(page);
  expect(await ben.api.memory.read.query({ path: "MEMORY.md" })).toMatchObject({ content: "" });
  await page.getByRole("link", { name: "Continue as ben" }).click();
  await expect(page.getByRole("button", { name: "ben" })).toBeVisible();
});

test("a stored draft does not pass to the tab's next person", async ({ site, person }) => {
  const { page, thread, api } = await person("ana");
  const key = await thread();
  await api.sessions.patch.mutate({ key, visibility: "team" });
  await page.goto(`/chat/${key}`);
  await composer(page).fill("Not for ben");
  await page.reload();
  await expect(composer(page)).toHaveValue("Not for ben");

  await page.goto("/healthz");
  await site.signIn(page.context(), "ben");
  await page.goto(`/chat/${key}`);
  await expect(composer(page)).toHaveValue("");
});

test.describe("while the gateway is down", () => {
  test.beforeEach(({ errors }) => errors.allow(OFFLINE));

  test("signing out clears every window, says so, and finishes by itself", async ({
    site,
    person,
  }) => {
    const { page, api } = await person("ana");
    const hidden = await hiddenIncognito(page);
    await site.stop();
    await signOut(page);
    for (const each of [page, hidden]) {
      await expect(each.getByText("The gateway could not be told yet")).toBeVisible();
    }
    expect(await hidden.content()).not.toContain("A secret");
    await expectAccessible(page);

    await site.start();
    for (const each of [page, hidden]) await each.waitForURL("**/sign-in");
    await expect(api.auth.profile.query()).rejects.toThrow("Sign in");
  });

  test("a sign-out holds though its window is closed", async ({ site, person }) => {
    const { page, api } = await person("ana");
    await expect(composer(page)).toBeVisible();
    await site.stop();
    // Nothing has been pressed, so the menu has not loaded.
    await button(page, "Sign out").click();
    await expect(page.getByText("The gateway could not be told yet")).toBeVisible();
    await page.close();

    await site.start();
    await api.auth.profile.query();
    const reopened = await openWindow(page, "/");
    await reopened.waitForURL("**/sign-in");
    await expect(api.auth.profile.query()).rejects.toThrow("Sign in");
    await signIn(reopened, "ana");
    await expect(composer(reopened)).toBeVisible();
  });

  test("signing in says so on the page, and works once it is back", async ({ site, person }) => {
    const { page } = await person("ana");
    await signOut(page);
    await page.waitForURL("**/sign-in", { waitUntil: "networkidle" });
    await site.stop();
    await signIn(page, "ana");
    await expect(page.getByText("The gateway cannot be reached")).toBeVisible();
    await site.start();
    await button(page, "Sign in").click();
    await expect(composer(page)).toBeVisible();
  });
});
