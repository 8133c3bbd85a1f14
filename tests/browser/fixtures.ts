import { type BrowserContext, type Page, test as base, expect } from "@playwright/test";
import type { Role } from "../../server/core/actor";
import type { Client } from "../support/client";
import type { HarnessOptions } from "../support/settings";
import { type Host, startHost } from "./host";
import { type Site, startSite } from "./site";

export { expect };
export { expectAccessible } from "./axe";

/** What a browser logs when the gateway stops. The code depends on how far a request had come. */
export const OFFLINE = /net::ERR_/;

interface Fixtures {
  /** For `test.use`. */
  siteOptions: HarnessOptions;
  /** For `test.use`: the built program in a process of its own, to be killed or watched. */
  ownProcess: boolean;
  site: Site;
  /** Fails the test on any error in a watched browser's console, unless the test expects it. */
  errors: { watch(context: BrowserContext): void; allow(pattern: RegExp): void };
  /** Someone signed in, with a browser of their own on the New thread screen. */
  person(username: string, role?: Role): Promise<Client & { page: Page }>;
}

export const test = base.extend<Fixtures, { host: Host }>({
  siteOptions: [{}, { option: true }],
  ownProcess: [false, { option: true }],

  host: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads the pattern
    async ({}, use) => {
      const host = await startHost();
      await use(host);
      await host.close();
    },
    { scope: "worker" },
  ],

  async site({ siteOptions, ownProcess, host }, use) {
    const site = await startSite(siteOptions, ownProcess ? undefined : host);
    await use(site);
    await site.close();
  },

  // It stands on `site` so that it ends first, before the gateway's end breaks any connection.
  async errors({ site: _ }, use) {
    const seen: string[] = [];
    const allowed: RegExp[] = [];
    await use({
      allow: (pattern) => void allowed.push(pattern),
      watch(context) {
        context.on("weberror", (thrown) => seen.push(String(thrown.error())));
        context.on("console", (message) => {
          if (message.type() === "error") seen.push(`${message.text()} ${message.location().url}`);
        });
      },
    });
    expect(seen.filter((text) => !allowed.some((pattern) => pattern.test(text)))).toEqual([]);
  },

  async person({ browser, site, errors }, use) {
    const contexts: BrowserContext[] = [];
    await use(async (username, role) => {
      const context = await browser.newContext({ baseURL: site.url });
      contexts.push(context);
      errors.watch(context);
      const client = await site.signIn(context, username, role);
      const page = await context.newPage();
      await page.goto("/");
      return { ...client, page };
    });
    for (const context of contexts) await context.close();
  },
});

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const composer = (page: Page) => page.getByRole("textbox", { name: "Message" });
export const messages = (page: Page) => page.getByRole("region", { name: "Messages" });
export const sidebar = (page: Page) => page.getByRole("navigation", { name: "Threads" });

export async function send(page: Page, text: string): Promise<void> {
  await composer(page).fill(text);
  await composer(page).press("Enter");
}

/** From the New thread screen. Returns the thread's key. */
export async function startThread(page: Page, text: string, { incognito = false } = {}) {
  await page.getByRole("link", { name: "New thread" }).first().click();
  await page.getByRole("switch", { name: "Incognito", exact: true }).setChecked(incognito);
  await send(page, text);
  await page.waitForURL("**/chat/*");
  await expect(messages(page)).toBeVisible();
  return decodeURIComponent(page.url().split("/chat/")[1]);
}

export async function chooseFromThreadMenu(page: Page, name: string): Promise<void> {
  await button(page, "Thread options").click();
  await page.getByRole("menuitem", { name, exact: true }).click();
}

/** A promise that the test settles when it is ready. */
export function gate() {
  let open: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}
