import { isMissing } from "../support/programs";
import { prose } from "../support/long-chat";
import {
  button,
  composer,
  expect,
  expectAccessible,
  messages,
  send,
  startThread,
  test,
} from "./fixtures";

test.skip(isMissing("chromium"));

const editor = (page) => page.getByRole("textbox", { name: "Edited text" });
const versions = (page) => page.getByRole("group", { name: "Versions" });

test("a message is edited, a reply regenerated, and the arrows step between versions", async ({
  site,
  person,
}) => {
  let count = 0;
  site.model.script(
    ({ model }) => `Reply ${++count} by ${model}. ${prose(count === 2 ? 900 : 20)}`,
  );
  const { page } = await person("ana");
  const key = await startThread(page, "First");
  await send(page, "Second");
  await expect(messages(page)).toContainText("Reply 2");
  const second = await page.context().newPage();
  await second.goto(page.url());

  await page.bringToFront();
  await button(page, "Edit").last().click();
  await expect(editor(page)).toBeFocused();
  await page.keyboard.type(", better");
  await page.keyboard.press("Escape");
  await expectAccessible(page);
  await button(page, "Save and send").dblclick();
  await expect(messages(page)).toContainText(/Second, better.*2\/2.*Reply 3/);
  await button(page, "Regenerate with another model").last().click();
  await page.getByRole("menuitemradio", { name: /small/ }).click();
  await expect(messages(page)).toContainText("Reply 4 by small");
  await expect(messages(page)).not.toContainText("Reply 3");
  await expect(versions(page)).toHaveText(["2/2", "2/2"]);
  await expect(versions(second)).toHaveText(["2/2", "2/2"]);

  const arrow = button(page, "Previous version").first();
  const { y } = await arrow.boundingBox();
  await arrow.click();
  await expect(messages(page)).toContainText(/Second1\/2.*Reply 2/);
  await expect(arrow).toBeFocused();
  await expect.poll(async () => Math.abs((await arrow.boundingBox()).y - y)).toBeLessThan(2);
  await expect(messages(second)).toContainText("Reply 2");
  await send(page, "Third");
  await expect(messages(page)).toContainText(/Reply 2.*Third.*Reply 5/);

  const { page: review } = await person("root", "admin");
  await review.goto(`/admin/sessions/${key}`);
  await button(review, "Next version").click();
  await expect(messages(review)).toContainText("Reply 4");
  await expect(review.getByText("Another version.")).toBeVisible();
  await expect(button(review, "Regenerate")).toHaveCount(0);
  await expectAccessible(review);
  await page.reload();
  await expect(messages(page)).toContainText("Reply 5");
});

test("an edit outlasts a lost network and a change of version elsewhere", async ({
  person,
  errors,
}) => {
  errors.allow(/ERR_/);
  const { page, api, entries } = await person("ana");
  const key = await startThread(page, "First");
  await expect(messages(page)).toContainText("You said: First");
  await button(page, "Edit").click();
  await editor(page).fill("Carefully typed");
  await page.route("**/chat.edit*", (route) => route.abort());
  await editor(page).press("Enter");
  await expect(messages(page).getByRole("alert")).toBeVisible();
  await expect(editor(page)).toHaveValue("Carefully typed");

  const [{ id: entryId }] = await entries(key);
  await api.chat.edit.mutate({ key, entryId, message: "From elsewhere", wait: true });
  await expect(composer(page)).toHaveValue("Carefully typed");
  await expect(page.getByText("no longer in view")).toBeVisible();
});
