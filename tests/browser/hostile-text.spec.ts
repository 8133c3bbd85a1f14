import { isMissing } from "../support/programs";
import { pngFile, textFile } from "../support/uploads";
import { button, expect, messages, send, sidebar, test } from "./fixtures";

test.skip(isMissing("chromium"));

const MARKUP = "<script>ran=1</script><img src=x onerror=ran=1>";

test("markup in messages, titles and file names stays text, and a remote image waits for a click", async ({
  site,
  person,
}) => {
  const { page, thread } = await person("ana", "admin");
  // Another origin on loopback, answered by the test itself.
  const remote = `${new URL(site.model.url).origin}/pixel.png`;
  let fetched = 0;
  await page.route(remote, (route) => {
    fetched++;
    return route.fulfill({ body: pngFile("pixel.png").buffer, contentType: "image/png" });
  });
  const text = `${MARKUP}\n\n[bad](javascript:ran=1) [worse](JaVaScRiPt&#58;ran=1) [good](${site.url}/healthz) ![pixel](${remote})`;
  site.model.script(() => text);

  await page.goto(`/chat/${await thread({ label: MARKUP })}`);
  await page.locator("input[type=file]").setInputFiles(textFile(MARKUP, MARKUP));
  await expect(button(page, `Remove ${MARKUP}`)).toBeVisible();
  await send(page, text);
  // The first is the file's download.
  await expect(messages(page).getByRole("link")).toHaveText(["", "good"]);
  await expect(messages(page).getByText(MARKUP)).toHaveCount(3);
  await expect(sidebar(page).getByRole("link")).toHaveText([MARKUP]);
  await expect(page).toHaveTitle(`${MARKUP} · Tacet`);
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("onerror");
  await expect(page.getByRole("group", { name: "Messages" })).toContainText("<img src=x onerror");
  await page.keyboard.press("Escape");

  await expect(page.locator("img")).toHaveCount(0);
  expect(await page.evaluate("window.ran")).toBeUndefined();
  expect(fetched).toBe(0);
  await page.getByRole("button", { name: "Load image from" }).click();
  await expect(page.getByAltText("pixel")).toHaveJSProperty("naturalWidth", 1);
  expect(fetched).toBe(1);
});

test("pages are never cached, and their policy stops a script that got into one", async ({
  person,
  errors,
}) => {
  errors.allow(/Content Security Policy/);
  const { page } = await person("ana");
  const response = await page.reload();
  expect(response.headers()["cache-control"]).toContain("no-store");

  const blocked = await page.evaluate(
    () =>
      new Promise((resolve) => {
        addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        document.head.append(Object.assign(document.createElement("script"), { text: "ran=1" }));
      }),
  );
  expect(blocked).toBe("script-src-elem");
  expect(await page.evaluate("window.ran")).toBeUndefined();
});
