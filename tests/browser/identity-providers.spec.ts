import { type ProviderOptions, startIdentityProvider } from "../support/identity-provider";
import { isMissing } from "../support/programs";
import { button, expect, test } from "./fixtures";

test.skip(isMissing("chromium"));

const AYSE = { email: "Ayse@team.example", name: "Ayşe Yılmaz" };

/** Each provider's claims as it documents them, and the settings that docs/sign-in.md gives for it. */
const PROVIDERS = {
  Entra: {
    options: {
      path: "/7f3c2a10-tenant/v2.0",
      inIdToken: true,
      onlyInIdToken: ["xms_edov", "roles", "groups", "oid", "tid", "preferred_username"],
    },
    claims: { xms_edov: true, oid: "0c9d", tid: "7f3c2a10", roles: ["Tacet.Admin"] },
    // With no group, the claim is missing, so userinfo is asked too.
    settings: {
      emailTrust: "xms_edov",
      groupsClaim: "groups",
      rolesClaim: "roles",
      roles: { admin: ["Tacet.Admin"], member: [], viewer: [] },
    },
    unfit: { xms_edov: false, email_verified: true },
    expected: { role: "admin", groups: [] },
  },
  Google: {
    options: { inIdToken: true },
    claims: { email_verified: true, hd: "team.example" },
    settings: {},
    unfit: { email_verified: false },
    expected: { role: "member", groups: [] },
  },
  Keycloak: {
    options: { path: "/realms/team", algorithm: "ES256", inIdToken: true },
    claims: {
      email_verified: true,
      preferred_username: "ayse",
      realm_access: { roles: ["offline_access", "uma_authorization", "auditor"] },
      groups: ["/Finance"],
    },
    settings: {
      groupsClaim: "groups",
      rolesClaim: "realm_access.roles",
      roles: { admin: ["tacet-admin"], member: [], viewer: ["auditor"] },
    },
    unfit: { email_verified: false },
    expected: { role: "viewer", groups: ["/Finance"] },
  },
  Authentik: {
    options: { path: "/application/o/tacet/", algorithm: "ES256", inIdToken: true },
    claims: { email_verified: false, preferred_username: "ayse", groups: ["authentik Admins"] },
    settings: {
      emailTrust: "always",
      groupsClaim: "groups",
      rolesClaim: "groups",
      roles: { admin: ["authentik Admins"], member: [], viewer: [] },
    },
    unfit: { email: "" },
    expected: { role: "admin", groups: ["authentik Admins"] },
  },
} as const;

test("people sign in with the claims of Entra, Google, Keycloak and Authentik", async ({
  site,
  page,
  context,
}) => {
  test.slow();
  const { signInSetup, users, groups } = site.operator().api;
  for (const [name, { options, claims, settings, unfit, expected }] of Object.entries(PROVIDERS)) {
    await test.step(name, async () => {
      const provider = await startIdentityProvider(site.url, options as ProviderOptions);
      const common = { name, scopes: ["profile"], allowedDomains: ["team.example"] };
      await signInSetup.removeProvider.mutate();
      await signInSetup.saveProvider.mutate({ ...provider.settings, ...common, ...settings });
      const email = `${name}.${AYSE.email}`;

      provider.identity = { sub: "other", ...AYSE, email, ...claims, ...unfit };
      // A page that finds its cookie gone leaves by itself, which would cut the next visit short.
      await page.goto("about:blank");
      await context.clearCookies();
      await page.goto(`${site.url}/sign-in?next=/settings`);
      await button(page, `Continue with ${name}`).click();
      await expect(page.getByRole("main").getByRole("alert")).toContainText("email address");

      // The provider still knows this browser as the person who was refused.
      provider.identity = { sub: "1", ...AYSE, email, ...claims };
      await button(page, "Choose another account").click();
      await expect(page.getByRole("button", { name: /Ayşe Yılmaz/ })).toBeVisible();
      const username = email.toLowerCase();
      const person = (await users.list.query()).find((each) => each.username === username);
      const own = (await groups.list.query()).filter(({ members }) => members.includes(username));
      expect({ role: person.role, groups: own.map((group) => group.name) }).toEqual(expected);
      provider.close();
    });
  }
});
