import { LIST_KEY, startModelLists } from "../support/model-lists";
import { isMissing } from "../support/programs";
import { button, expect, expectAccessible, messages, startThread, test } from "./fixtures";

test.skip(isMissing("chromium"));

const chain = (page) => page.getByRole("list", { name: "Default and fallbacks" });
const row = (page, number) => page.getByRole("group", { name: `Model ${number}` });

async function choose(page, picker: string, name: string) {
  await page.getByRole("button", { name: `${picker}:` }).click();
  await page.getByRole("menuitemradio", { name }).click();
}

test("an admin chooses from a provider's models, or types one", async ({ person }) => {
  const lists = await startModelLists();
  const { page, api } = await person("root", "admin");
  const dialog = page.getByRole("dialog");
  await page.goto("/admin/models");
  await page.getByRole("button", { name: "Another server" }).click();
  await page.getByLabel("Name").fill("openai-like");
  await page.getByLabel("Address").fill(lists.url("openrouter"));
  await page.getByLabel("Model ID").fill("think");
  await expect(dialog).toContainText("needs an API key (401). You can still type");

  await page.getByLabel("API key").fill(LIST_KEY);
  await expect(dialog).not.toContainText("needs an API key");
  await button(page, "List models").click();
  await page.getByLabel("Filter the models").fill("acme");
  await page.getByLabel("Filter the models").press("Enter");
  await expect(dialog).not.toContainText("other/a");
  await page.getByRole("button", { name: "acme/thinker" }).click();
  await page.getByRole("button", { name: "acme/thinker" }).click();
  await expect(page.getByLabel("Model ID")).toHaveValue("acme/thinker");
  await expect(page.getByLabel("Output limit")).toHaveValue("64000");
  await expectAccessible(page);

  await button(page, "Add model").click();
  await row(page, 2).getByLabel("Model ID").fill("acme/thinker");
  await expect(row(page, 2)).toContainText("already in the list");
  await row(page, 2).getByLabel("Model ID").fill("other/a");
  await row(page, 2).getByLabel("Input $").fill("2");
  await button(page, "Save").click();
  await expect(row(page, 2).getByLabel("Output $")).toBeFocused();
  await page.keyboard.type("4");
  await button(page, "Save").click();

  await expect(dialog).toBeHidden();
  expect((await api.models.overview.query()).providers.at(-1).models).toEqual([
    {
      id: "acme/thinker",
      contextWindow: 200_000,
      maxTokens: 64_000,
      cost: { input: 1.1, output: 15, cacheRead: 0.3 },
      efforts: ["low", "high", "max"],
    },
    { id: "other/a", contextWindow: 8192, cost: { input: 2, output: 4 } },
  ]);
  await lists.close();
});

test("the default keeps its place through edits, and removal says what it affects", async ({
  person,
}) => {
  const { page, thread } = await person("root", "admin");
  await thread({ model: "test/small" });
  await page.goto("/admin/models");
  await button(page, "Make default").click();
  await expect(chain(page).getByRole("listitem")).toHaveText([/test\/small/, /test\/main/]);

  await button(page, "Edit test").click();
  await row(page, 2).getByLabel("Model ID").fill("tiny");
  await button(page, "Save").click();
  await expect(chain(page).getByRole("listitem")).toHaveText([/test\/tiny/, /test\/main/]);

  await button(page, "Remove test").click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText([
    "1 thread",
    "Default and fallbacks",
  ]);
  await expectAccessible(page);
  await button(page, "Remove").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(chain(page)).toBeHidden();
});

test("a test shows what a model lacks, and an admin clears it", async ({ site, person }) => {
  const body = { error: { message: "Tools are not supported" } };
  site.model.script(({ tools }) => (tools.length > 0 ? { error: { status: 400, body } } : "OK"));
  const { page } = await person("root", "admin");
  await page.goto("/admin/models");
  await button(page, "Test").first().click();
  const learnt = page.getByRole("list", { name: "Plainer requests" });
  await expect(learnt).toContainText(/test\/main.*It is offered no tools/);
  await expectAccessible(page);
  await learnt.getByRole("button", { name: "Clear" }).click();
  await expect(learnt).toBeHidden();
});

test.describe(() => {
  const models = [{ id: "main" }, { id: "thinker", efforts: ["low", "high"] }];
  test.use({ siteOptions: { config: { models: { providers: { test: { models } } } } } });

  test("a person chooses an effort, and the next thread starts on their model", async ({
    site,
    person,
  }) => {
    const { page } = await person("ana");
    await expect(button(page, "Model: main")).toBeVisible();
    await expect(page.getByRole("button", { name: "Reasoning effort" })).toBeHidden();
    await choose(page, "Model", "thinker");
    await choose(page, "Reasoning effort", "High");
    await startThread(page, "hello");
    await expect(messages(page)).toContainText("You said: hello");
    expect(site.model.requests).toMatchObject([
      { body: { model: "thinker", reasoning_effort: "high" } },
    ]);
    await choose(page, "Reasoning effort", "Low");
    await expect(button(page, "Reasoning effort: Low")).toBeVisible();

    await page.getByRole("link", { name: "New thread" }).first().click();
    await expect(button(page, "Reasoning effort: Default")).toBeVisible();
    await startThread(page, "again");
    await expect(messages(page)).toContainText("You said: again");
    expect(site.model.requests.at(-1).model).toBe("thinker");
  });
});

test("an admin names a model for voice notes, and switches it off", async ({ person }) => {
  const { page, api } = await person("root", "admin");
  const form = page.getByRole("form", { name: "Voice notes" });
  await page.goto("/admin/models");
  await form.getByLabel("Transcribed by").selectOption("test");
  await form.getByLabel("Transcription model").fill("whisper-1 ");
  await button(page, "Use this model").click();
  await expect(page.getByText("are sent to test/whisper-1")).toBeVisible();
  await expectAccessible(page);
  await button(page, "Switch off").click();
  await expect(form.getByLabel("Transcription model")).toHaveValue("");
  expect((await api.models.overview.query()).transcription.ref).toBeNull();
});
