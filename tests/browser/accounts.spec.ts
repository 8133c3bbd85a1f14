import fs from "node:fs";
import { connect } from "../support/client";
import { PASSWORD } from "../support/settings";
import { isMissing } from "../support/programs";
import { button, expect, expectAccessible, test } from "./fixtures";

test.skip(isMissing("chromium"));

const TOKEN = "a-bridge-token-of-enough-length";
test.use({
  siteOptions: {
    config: {
      session: { dmScope: "per-channel-peer" },
      channels: { bridge: { type: "http", token: TOKEN, groupPolicy: "open" } },
    },
  },
});

const SCREENS = {
  "/admin": "Any group on bridge can use the agent",
  "/admin/people": "<b>A guest</b>",
  "/admin/models": "Default and fallbacks",
  "/admin/usage": "By person",
  "/admin/audit": "invitation.create.viewer",
  "/admin/sign-in": "redirect URI",
  "/settings": "You have linked no account yet",
  "/settings/tokens": "<i>Nightly</i>",
  "/settings/usage": "By model",
  "/settings/import": "Which file to choose",
  "/settings/privacy": "No admin has opened your threads",
};

test("every screen is accessible, in both themes and at 360 px", async ({ person }) => {
  test.slow();
  const { page, api, say, thread } = await person("root", "admin");
  await say(await thread(), "hello");
  await api.invitations.create.mutate({ role: "viewer", note: "<b>A guest</b>" });
  await api.tokens.create.mutate({ name: "<i>Nightly</i>" });
  for (const [path, text] of Object.entries(SCREENS)) {
    await page.setViewportSize({ width: 1280, height: 800 });
    await page.goto(path);
    await expect(page.getByRole("main")).toContainText(text);
    await expectAccessible(page);
    await page.setViewportSize({ width: 360, height: 740 });
    const overflow = await page.locator("h1").evaluate((heading) => {
      const { scrollWidth, clientWidth } = heading.closest(".overflow-y-auto");
      return scrollWidth - clientWidth;
    });
    expect(overflow, path).toBe(0);
  }
});

test("a person makes and revokes a token, links a chat account and changes their password", async ({
  person,
  site,
  errors,
}) => {
  const { page } = await person("ana");
  // The page must follow the new password at once, and not only when it next polls.
  await page.addInitScript("setInterval = () => 0");
  await page.goto("/settings/tokens");
  await button(page, "New token").click();
  await page.getByLabel("Name").fill("Editor");
  await button(page, "Create token").click();
  const token = await page.getByRole("textbox", { name: "Token" }).inputValue();
  const script = connect(() => site.url, { authorization: `Bearer ${token}` });
  await script.thread();
  await button(page, "Done").click();
  await button(page, "Revoke").click();
  await page.getByRole("dialog").getByRole("button", { name: "Revoke" }).click();
  await expect(page.getByText("No tokens yet")).toBeVisible();
  await expect(script.thread()).rejects.toThrow("valid API token");

  await fetch(`${site.url}/channels/bridge/messages`, {
    method: "POST",
    headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json" },
    body: JSON.stringify({
      chatType: "direct",
      peerId: "7",
      senderName: "Ana on the go",
      text: "hi",
    }),
  });
  const [{ code }] = await site.operator().api.pairing.list.query();
  await page.getByRole("link", { name: "Account" }).click();
  await button(page, "Link an account").click();
  await page.getByLabel("Pairing code").fill(code.toLowerCase());
  await button(page, "Link").click();
  await expect(page.getByRole("list", { name: "Linked chat accounts" })).toContainText(
    "Ana on the go",
  );

  errors.allow(/status of 401/);
  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("a newer password");
  await page.getByLabel("Type it again").fill("a newer pasword");
  await button(page, "Change password").click();
  await expect(page.getByLabel("Type it again")).toBeFocused();
  await page.getByLabel("Type it again").fill("a newer password");
  await button(page, "Change password").click();
  await page.waitForURL("**/sign-in*");
  await expect(page.getByText("Your password has been changed")).toBeVisible();
  await page.getByLabel("Username").fill("ana");
  await page.getByLabel("Password").fill("a newer password");
  await button(page, "Sign in").click();
  await page.waitForURL("**/settings");
});

test("an admin limits and erases a person, revokes an invitation and exports the log", async ({
  person,
  site,
  errors,
}) => {
  const { page, api } = await person("root", "admin");
  await api.users.add.mutate({ username: "ben", password: PASSWORD, role: "member" });
  const { path } = await api.invitations.create.mutate({ role: "member" });
  const choose = async (name: string) => {
    await button(page, "Manage ben").click();
    await page.getByRole("menuitem", { name }).click();
  };

  await page.goto("/admin/people");
  await choose("Set monthly limit");
  await page.getByLabel("Tokens a month").fill("2000000");
  await button(page, "Save limit").click();
  await expect(page.getByRole("row", { name: "ben" })).toContainText("0 of 2M");
  await choose("Erase");
  await page.getByLabel("Type their username").fill("ben");
  await expectAccessible(page);
  await button(page, "Erase for good").click();
  await expect(page.getByText("Erased ben.")).toBeVisible();
  await button(page, "Revoke").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(page.getByText("Open invitations")).toBeHidden();

  await page.getByRole("link", { name: "Audit log" }).click();
  await page.getByRole("combobox", { name: "Action" }).selectOption("Accounts");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Export CSV").click(),
  ]);
  const csv = fs.readFileSync(await download.path(), "utf8");
  expect(csv).toContain(",root,user.erase,ben,");
  expect(csv).not.toContain("invitation");

  fs.writeFileSync(`${site.dir}/tacet.json`, "{ sesion: {} }");
  await expect.poll(async () => (await api.gateway.status.query()).configProblem).toBeTruthy();
  await page.getByRole("link", { name: "Overview" }).click();
  await expect(page.getByRole("list", { name: "Health" })).toContainText(
    'the nearest is "session"',
  );

  errors.allow(/status of 404.*invitations.open/);
  await page.goto(path);
  await expect(page.getByText("used or revoked")).toBeVisible();
  await expectAccessible(page);
});
