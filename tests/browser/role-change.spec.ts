import { once } from "node:events";
import net from "node:net";
import { isMissing } from "../support/programs";
import { expect, gate, test } from "./fixtures";

test.skip(isMissing("chromium"));

/** A way to the gateway that can be cut. Playwright's offline mode leaves open streams alone. */
async function startRelay(url: string) {
  const sockets = new Set<net.Socket>();
  let isCut = false;
  const server = net.createServer((near) => {
    if (isCut) return void near.destroy();
    const far = net.connect(Number(new URL(url).port), "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as net.AddressInfo).port}`,
    cut() {
      isCut = true;
      for (const socket of sockets) socket.destroy();
    },
    mend: () => void (isCut = false),
  };
}

for (const [path, before, after] of [
  ["/admin/people", "Invite", "Only admins can open this"],
  // No stream of this screen is refused to a viewer.
  ["/settings", "Signed in as ana (admin)", "Signed in as ana (viewer)"],
]) {
  test(`${path} follows a demotion that came during a network cut`, async ({
    site,
    person,
    errors,
  }) => {
    errors.allow(/net::ERR_|status of 403/);
    await site
      .operator()
      .api.users.add.mutate({ username: "root", password: "a password", role: "admin" });
    const { page } = await person("ana", "admin");
    const relay = await startRelay(site.url);
    // It stops the periodic check, which would hide a failure here.
    await page.addInitScript("window.setInterval = () => 0");
    await page.goto(relay.url + path);
    await expect(page.getByText(before).first()).toBeVisible();

    relay.cut();
    await expect(page.getByText("Connection lost")).toBeVisible();
    await site.operator().api.users.update.mutate({ username: "ana", role: "viewer" });
    relay.mend();
    await expect(page.getByText(after)).toBeVisible();
    await expect(page.getByText("Connection lost")).toBeHidden();
    await expect(page.getByRole("link", { name: "Admin" })).toBeHidden();
  });
}

test("a page follows a demotion that came before its stream opened", async ({ site, person }) => {
  const { page } = await person("ana");
  const { opened, open } = gate();
  await page.addInitScript("window.setInterval = () => 0");
  await page.route("**/sessions.events*", (route) => opened.then(() => route.continue()));
  await page.goto("/settings");
  await expect(page.getByText("Signed in as ana (member)")).toBeVisible();

  await site.operator().api.users.update.mutate({ username: "ana", role: "viewer" });
  open();
  await expect(page.getByText("Signed in as ana (viewer)")).toBeVisible();
});
