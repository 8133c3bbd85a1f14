import OpenAI from "openai";
import { isMissing } from "../support/programs";
import { button, expect, expectAccessible, sidebar, test } from "./fixtures";

test.skip(isMissing("chromium"));

test("a stateless token leaves no session, and another's stay out of the recent threads", async ({
  person,
  site,
}) => {
  const { page, api, thread } = await person("ana");
  const ask = (apiKey: string, content: string) =>
    new OpenAI({ apiKey, baseURL: `${site.url}/v1` }).chat.completions.create({
      model: "tacet",
      messages: [{ role: "user", content }],
    });
  await thread({ label: "Plans" });
  await page.goto("/settings/tokens");
  await button(page, "New token").click();
  await page.getByLabel("Name").fill("Chat app");
  await page.getByRole("radio", { name: "Stateless" }).check();
  await expectAccessible(page);
  await button(page, "Create token").click();
  await ask(await page.getByRole("textbox", { name: "Token" }).inputValue(), "Not kept");
  await button(page, "Done").click();
  await expect(page.getByRole("list", { name: "API tokens" })).toContainText("Stateless");
  await expect(button(page, "API sessions")).toBeHidden();

  await ask((await api.tokens.create.mutate({})).token, "Nightly report");
  await button(page, "API sessions").click();
  const titles = (name: string) => sidebar(page).getByRole("list", { name }).getByRole("link");
  await expect(titles("API sessions")).toHaveText(["Nightly report"]);
  await expect(titles("Recent")).toHaveText(["Plans"]);
});
