import { isMissing } from "../support/programs";
import { button, expect, expectAccessible, messages, test } from "./fixtures";

test.skip(isMissing("chromium"));
test.use({ hasTouch: true, isMobile: true, viewport: { width: 360, height: 740 } });

const SCREENS = [
  ...["", "settings", "settings/memory", "settings/tokens", "admin", "admin/sessions"],
  ...["admin/people", "admin/models", "admin/automation", "admin/maintenance", "admin/audit"],
];

/**
 * Controls that are too small, or narrower than their text. A link inside a sentence is as high as
 * its line, and a radio button is reached by its label.
 */
const badTargets = (page) =>
  page
    .locator("a, button, input, select, textarea, summary, [role^=menuitem], [role=option]")
    .filter({ visible: true })
    .evaluateAll((all) =>
      all.flatMap((element) => {
        if (getComputedStyle(element).display === "inline") return [];
        const { width, height } = (element.closest("label") ?? element).getBoundingClientRect();
        const spills =
          getComputedStyle(element).overflowX === "visible" && element.scrollWidth > width + 1;
        return spills || Math.min(width, height) < 43.9 ? element.outerHTML.slice(0, 200) : [];
      }),
    );

test("every control is 44 px each way under a finger", async ({ site, person }) => {
  site.model.script(() => ({ thinking: "Hmm.", text: "```js\n1\n```" }));
  const { page, thread, say } = await person("ana", "admin");
  const key = await thread();
  await say(key, "Hello");
  for (const screen of SCREENS) {
    await page.goto(`/${screen}`);
    await expect(button(page, "Open sidebar")).toBeVisible();
    await expect(page.locator("main .animate-pulse")).toHaveCount(0);
    expect.soft(await badTargets(page), screen).toEqual([]);
  }
  await page.goto(`/chat/${key}`);
  await expect(button(page, "Copy code")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Thread options").tap();
  await expect(page.getByRole("menu")).toBeVisible();
  expect.soft(await badTargets(page)).toEqual([]);
  await page.keyboard.press("Escape");
  await button(page, "Open sidebar").tap();
  await expect(page.getByRole("dialog").getByRole("link", { name: "Hello" })).toBeVisible();
  expect.soft(await badTargets(page)).toEqual([]);
  await button(page, "Search").tap();
  await expect(page.getByRole("option").first()).toBeVisible();
  expect(await badTargets(page)).toEqual([]);

  await page.addStyleTag({ content: "[role=option] { min-height: 0 !important }" });
  expect(await badTargets(page)).not.toEqual([]);
});

test("the app can be installed, and lets the browser keep only its own files", async ({
  person,
}) => {
  const { page, thread, say } = await person("ana");
  const key = await thread();
  await say(key, "Hello");
  const kept: string[] = [];
  page.on("response", (response) => {
    if (!response.headers()["cache-control"]?.includes("no-store")) kept.push(response.url());
  });
  await page.goto(`/chat/${key}`);
  await expect(messages(page)).toContainText("You said: Hello");
  expect(kept).not.toEqual([]);
  expect(kept.filter((url) => !url.includes("/_next/static/"))).toEqual([]);
  expect(await page.evaluate("navigator.serviceWorker.getRegistrations()")).toEqual([]);

  const devtools = await page.context().newCDPSession(page);
  const { errors, data } = await devtools.send("Page.getAppManifest");
  expect(errors).toEqual([]);
  const manifest = JSON.parse(data);
  expect(manifest).toMatchObject({ name: "Tacet", start_url: "/", display: "standalone" });
  for (const { src, type } of manifest.icons) {
    expect((await page.request.get(src)).headers()["content-type"]).toBe(type);
  }
});
