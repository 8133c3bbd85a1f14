import { TITLE_PROMPT } from "../../server/sessions/title-writer";
import { isMissing } from "../support/programs";
import {
  button,
  chooseFromThreadMenu,
  expect,
  expectAccessible,
  sidebar,
  startThread,
  test,
} from "./fixtures";

test.skip(isMissing("chromium"));
test.use({ siteOptions: { config: { agents: { defaults: { titles: { enabled: true } } } } } });

const group = (page, name: string) => sidebar(page).getByRole("list", { name }).getByRole("link");

async function select(page, first: string, ...others: string[]) {
  // Focus keeps the row's button showing, even if a folder that opens moves it from the pointer.
  await sidebar(page).getByRole("link", { name: first }).focus();
  await button(page, `Options for ${first}`).click();
  await page.getByRole("menuitem", { name: "Select several" }).click();
  await expect(page.getByRole("checkbox", { name: first })).toBeFocused();
  for (const name of others) await page.getByRole("checkbox", { name }).check();
}

test("a thread gets its title, and goes into a folder that a second window shows too", async ({
  site,
  person,
  errors,
}) => {
  site.model.script(({ system }) => (system === TITLE_PROMPT ? "<b>Offsite</b> plan" : undefined));
  const [{ page }, { page: second }] = [await person("ana"), await person("ana")];
  await startThread(page, "Where shall we go?");
  await expect(page).toHaveTitle("<b>Offsite</b> plan · Tacet");

  await chooseFromThreadMenu(page, "Move to folder");
  await page.getByLabel("Name of the new folder").fill("Work");
  await button(page, "Move").dblclick();
  await button(second, "Work").click();
  await expect(group(second, "Work")).toHaveText(["<b>Offsite</b> plan"]);
  await expect(group(page, "Recent")).toHaveCount(0);

  errors.allow(/400/);
  await button(second, "Options for the folder Work").click();
  await second.getByRole("menuitem", { name: "Rename" }).click();
  await second.getByRole("textbox", { name: "Name" }).fill("  ");
  await button(second, "Save").click();
  await expect(second.getByText("Name: must not be empty")).toBeVisible();
  await second.getByRole("textbox", { name: "Name" }).fill("Trips");
  await button(second, "Save").click();

  await button(page, "Trips").hover();
  await button(page, "Options for the folder Trips").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page, "Delete folder").click();
  await expect(group(second, "Recent")).toHaveCount(1);
});

test("several threads are moved and archived with Undo, and deleted after a question", async ({
  person,
}) => {
  const { page, api, thread } = await person("ana");
  for (const label of ["Taxes", "Hiring", "Budget"]) await thread({ label });
  await api.folders.create.mutate({ name: "Work" });
  await button(page, "Work").click();

  await select(page, "Budget", "Hiring");
  await expectAccessible(page);
  await button(page, "Move to folder").click();
  await button(page, "Move").click();
  await expect(group(page, "Work")).toHaveText(["Budget", "Hiring"]);
  await button(page, "Undo").click();
  await expect(group(page, "Recent")).toHaveCount(3);
  await expect(button(page, "Undo")).toHaveCount(0);

  await select(page, "Taxes");
  await button(page, "Select these 3 in Recent").click();
  await button(page, "Archive").dblclick();
  await expect(page.getByText("3 threads archived")).toBeVisible();
  await expect(group(page, "Recent")).toHaveCount(0);
  await button(page, "Undo").click();
  await expect(group(page, "Recent")).toHaveCount(3);

  await page.setViewportSize({ width: 360, height: 720 });
  await button(page, "Open sidebar").click();
  await select(page, "Taxes", "Hiring");
  await button(page, "Delete").click();
  const question = page.getByRole("dialog", { name: "Delete 2 threads?" });
  await expect(question.getByRole("listitem")).toHaveText(["Taxes", "Hiring"]);
  await question.getByRole("button", { name: "Delete" }).click();
  await expect(group(page, "Recent")).toHaveText(["Budget"]);
});
