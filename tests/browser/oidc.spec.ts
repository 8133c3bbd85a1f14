import fs from "node:fs";
import { PASSWORD } from "../support/settings";
import { startIdentityProvider } from "../support/identity-provider";
import { isMissing } from "../support/programs";
import { OFFLINE, button, expect, expectAccessible, test } from "./fixtures";

test.skip(isMissing("chromium"));

test("single sign-on lets in verified addresses of the allowed domains", async ({
  site,
  page,
  context,
  errors,
}) => {
  errors.watch(context);
  const provider = await startIdentityProvider(site.url);
  const { users, auth, groups } = site.operator().api;
  await users.add.mutate({ username: "root@team.example", password: PASSWORD, role: "admin" });
  const oidc = { ...provider.settings, name: "Team ID", allowedDomains: ["Team.example"] };
  Object.assign(oidc, { groupsClaim: "groups", scopes: ["groups"] });
  fs.writeFileSync(`${site.dir}/tacet.json`, JSON.stringify({ gateway: { auth: { oidc } } }));
  await expect.poll(async () => (await auth.state.query()).oidc).toBe("Team ID");

  async function signInAs(sub: string, email: string, verified = true) {
    provider.identity = { sub, email, email_verified: verified, groups: ["Support"] };
    // A page that finds its cookie gone leaves by itself, which would cut the next visit short.
    await page.goto("about:blank");
    await context.clearCookies();
    await page.goto(`${site.url}/sign-in?next=/settings`);
    await button(page, "Continue with Team ID").click();
  }
  const refused = (reason: string) =>
    expect(page.getByRole("main").getByRole("alert")).toContainText(reason);
  const welcomed = () =>
    expect(
      page.getByText("Signed in as ana@team.example (member), by single sign-on"),
    ).toBeVisible();

  await signInAs("1", "ana@team.example", false);
  await refused("has not verified");
  expect(site.log()).toContain('"cause":"unverified"');
  await expectAccessible(page);
  await signInAs("1", "ana@team.example.other.example");
  await refused("not in a domain");
  await signInAs("1", "Root@team.example");
  await refused("Another account has your email address");
  expect(await users.list.query()).toHaveLength(1);

  await signInAs("1", "Ana@Team.example");
  await welcomed();
  expect(await groups.list.query()).toMatchObject([
    { name: "Support", claimed: ["ana@team.example"] },
  ]);
  await expect(page.getByRole("list", { name: "Sign-ins" })).toContainText("This browser");
  await signInAs("1", "married-name@team.example");
  await welcomed();
  await signInAs("2", "ana@team.example");
  await refused("Another account has your email address");
  await users.update.mutate({ username: "ana@team.example", disabled: true });
  await signInAs("1", "ana@team.example");
  await refused("disabled");

  provider.close();
  await signInAs("1", "ana@team.example");
  await refused("did not finish");
  expect(site.log()).toContain("ECONNREFUSED");

  errors.allow(OFFLINE);
  await site.stop();
  await button(page, "Continue with Team ID").click();
  await refused("The gateway cannot be reached");
});
