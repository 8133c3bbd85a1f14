import fs from "node:fs";
import { isMissing } from "../support/programs";
import { button, expect, expectAccessible, test } from "./fixtures";

const bridge = { type: "http", token: "bridge-token" };

test.skip(isMissing("chromium"));
test.use({ siteOptions: { config: { channels: { bridge } } } });

test("approval asks where a sender writes, until the configuration says", async ({
  site,
  person,
  errors,
}) => {
  const { page } = await person("root", "admin");
  const write = (peerId: string, senderName?: string) =>
    fetch(`${site.url}/channels/bridge/messages`, {
      method: "POST",
      headers: { authorization: `Bearer ${bridge.token}` },
      body: JSON.stringify({ chatType: "direct", peerId, senderName, text: "Hello" }),
    }).then((response) => response.json());
  for (const [i, name] of ["Phone", "Ana", "Ben"].entries()) await write(`${i}`, name);
  await page.goto("/admin/channels");
  const dialog = page.getByRole("dialog");
  const paired = page.getByRole("list", { name: "Paired senders" });
  const approve = (hasText: string) =>
    button(page.getByRole("listitem").filter({ hasText }), "Approve").click();

  await approve("Phone");
  await dialog.getByRole("radio", { name: "This is me" }).check();
  await button(dialog, "Approve").click();
  await expect(paired).toContainText("Linked to root");
  expect(await write("0")).toMatchObject({ sessionKey: "agent:main:main" });

  await approve("Ana");
  await expect(dialog.getByRole("radio", { name: "Their own chat" })).toBeChecked();
  await expect(dialog).toContainText("Already in Home: root");
  await expectAccessible(page);

  errors.allow(/409/);
  const obstacle = `${site.dir}/tacet.json.tmp`;
  fs.mkdirSync(obstacle);
  await button(dialog, "Approve").click();
  await expect(dialog).toContainText(/Nobody was let in.*Cannot write/);
  fs.rmdirSync(obstacle);
  await button(dialog, "Approve").click();
  await expect(page.getByText("Ana can now write in their own chat")).toBeVisible();
  expect(await write("1")).toMatchObject({ sessionKey: "agent:main:bridge:direct:1" });

  await expect(dialog).toBeHidden();
  await approve("Ben");
  await expect(paired).toContainText("Ben");
});
