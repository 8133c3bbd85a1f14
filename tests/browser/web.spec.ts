import { isMissing } from "../support/programs";
import { page as article, startSite } from "../support/web";
import { button, expect, expectAccessible, messages, startThread, test } from "./fixtures";

test.skip(isMissing("chromium"));

test("an admin turns the web on, and a reply shows its sources", async ({
  site,
  person,
  errors,
}) => {
  errors.allow(/400 .*web\.save/);
  const web = await startSite({
    "/plums": article("All about plums", "<p>They ripen in August.</p>"),
  });
  const { page } = await person("root", "admin");
  await page.goto("/admin/web");
  await page.getByRole("switch", { name: "Let agents read the web" }).click();
  await page.getByLabel("Private hosts to allow").fill(web.host);
  await page.getByRole("switch", { name: "Let agents search the web" }).click();
  await button(page, "Save").click();
  await expect(page.getByText("needs the address of SearXNG")).toBeVisible();
  await page.getByLabel("Address").fill(web.url);
  await button(page, "Try a search").click();
  await expect(page.getByText("gave 1 result.")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Save").click();
  await expect(button(page, "Save")).toBeDisabled();

  const replies = [
    { toolCalls: [{ name: "web_search", arguments: { query: "plums" } }] },
    { toolCalls: [{ name: "web_fetch", arguments: { url: `${web.url}/plums` } }] },
    "In August.",
  ];
  site.model.script(() => replies.shift());
  await startThread(page, "When do plums ripen?");
  await button(page, "1 source on the web").click();
  const source = messages(page).getByRole("link", { name: "All about plums" });
  await expect(source).toHaveAttribute("href", `${web.url}/plums`);
  web.close();
});
