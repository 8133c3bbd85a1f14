import { isMissing } from "../support/programs";
import { expect, test } from "./fixtures";

const bridge = { type: "http", token: "bridge-token", dmPolicy: "open" };

test.skip(isMissing("chromium"));
test.use({ siteOptions: { config: { channels: { bridge } } } });

test("the overview warns when a second sender lands in the main session", async ({
  site,
  person,
}) => {
  const { page } = await person("root", "admin");
  for (const peerId of ["1", "2"]) {
    await fetch(`${site.url}/channels/bridge/messages`, {
      method: "POST",
      headers: { authorization: `Bearer ${bridge.token}` },
      body: JSON.stringify({ chatType: "direct", peerId, text: "Hello" }),
    });
  }
  await page.goto("/admin");
  await expect(page.getByRole("list", { name: "Health" })).toContainText(
    "2 people share the main session",
  );
});
