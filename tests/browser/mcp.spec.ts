import fs from "node:fs";
import path from "node:path";
import { calling, obey, referenceServer } from "../support/approvals";
import { startRemoteMcp } from "../support/remote-mcp";
import { button, expect, expectAccessible, messages, send, startThread, test } from "./fixtures";

test("an admin adds a program, and a member allows and denies its writes", async ({
  site,
  person,
}, testInfo) => {
  test.slow();
  const dir = testInfo.outputPath("docs");
  fs.mkdirSync(dir, { recursive: true });
  const file = path.join(fs.realpathSync(dir), "plan.md");
  const { command, args } = referenceServer("filesystem", dir);
  const [cem, ana] = [await person("cem", "admin"), await person("ana")];

  await cem.page.goto("/admin/mcp");
  await button(cem.page, "Add a server").click();
  const dialog = cem.page.getByRole("dialog");
  await dialog.getByLabel("Name").fill("files");
  await dialog.getByRole("radio", { name: "Program" }).check();
  await dialog.getByRole("textbox", { name: "Command" }).fill(`${command}-missing`);
  await dialog.getByLabel("Arguments").fill(args.join("\n"));
  await dialog.getByRole("button", { name: "Add ana" }).click();
  await button(cem.page, "Add").click();
  const card = cem.page.getByRole("group", { name: "files" });
  await expect(card).toContainText("was not found (ENOENT)");
  await cem.page.goto("/admin");
  await expect(cem.page.getByRole("list", { name: "Health" })).toContainText("files has failed");
  await cem.page.goto("/admin/mcp");
  await button(cem.page, "Edit files").click();
  await dialog.getByRole("textbox", { name: "Command" }).fill(command);
  await button(cem.page, "Save").click();
  await card.getByRole("button", { name: /^\d+ tools$/ }).click({ timeout: 30_000 });
  await card.getByRole("switch", { name: "Offer move_file" }).click();
  await expect(card).toContainText("1 off");
  await expectAccessible(cem.page);

  site.model.script(obey);
  const { page } = ana;
  const write = (content: string) => calling(["files__write_file", { path: file, content }]);
  await startThread(page, write("Step one\nStep \u202etwo"));
  const approval = page.getByRole("region", { name: "Approval of files__write_file" });
  await expect(approval).toContainText("Step \\u{202e}two");
  await expectAccessible(page);
  await button(page, "Deny").click();
  await page.getByLabel("Reason").fill("Not that file.");
  await page.keyboard.press("Enter");
  await expect(messages(page)).toContainText("The reason given: Not that file.");
  expect(fs.existsSync(file)).toBe(false);

  // A second window, which is elsewhere, hears of the call and decides it.
  const other = await page.context().newPage();
  await other.goto("/settings");
  await send(page, write("Second"));
  await other.getByRole("link", { name: "Approvals 1" }).click();
  await button(other, "Allow in this thread").dblclick();
  await expect(other.getByText("Nothing waits for you")).toBeVisible();
  await expect(approval).toHaveCount(0);
  await expect(messages(page)).toContainText("Approved");
  await send(page, write("Third"));
  await expect.poll(() => fs.readFileSync(file, "utf8")).toBe("Third");

  await button(page, "Tools").click();
  await page.getByRole("menuitemcheckbox", { name: "files__write_file" }).click();
  const server = page.getByRole("menuitemcheckbox", { name: /^files \d+ tools/ });
  await server.click();
  await expect(server).not.toBeChecked();
  await expect(page.getByRole("menuitemcheckbox")).toHaveCount(1);
  await page.keyboard.press("Escape");
  await send(page, write("Fourth"));
  await expect(messages(page)).toContainText("There is no tool named");
});

test("a member adds a server of their own, and signs in to it", async ({ site, person }) => {
  const remote = await startRemoteMcp({ oauth: true });
  try {
    const [cem, { page }] = [await person("cem", "admin"), await person("ana")];
    await cem.api.mcp.setOwnServers.mutate({ allowHosts: [remote.host] });
    await page.goto("/settings/connections");
    await button(page, "Add a server").click();
    await page.getByLabel("Name").fill("all");
    await page.getByLabel("Address").fill(remote.url);
    await page.getByRole("switch", { name: "Sign in with OAuth" }).check();
    await button(page, "Add").click();
    await button(page, "Sign in").click();
    await expect(page.getByText("You have signed in to all.")).toBeVisible();
    await expect(page).toHaveURL(/connections$/);
    await expect(page.getByRole("group", { name: "all" })).toContainText("Connected");
    await expectAccessible(page);

    site.model.script(obey);
    await startThread(page, calling(["all__echo", { message: "hi" }]), { incognito: true });
    await button(page, "Allow").click();
    await expect(messages(page)).toContainText("Result: Echo: hi");
  } finally {
    remote.stop();
  }
});
