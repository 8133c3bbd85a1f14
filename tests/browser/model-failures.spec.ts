import { failure } from "../support/long-chat";
import { isMissing } from "../support/programs";
import { button, expect, expectAccessible, messages, send, startThread, test } from "./fixtures";

test.skip(isMissing("chromium"));

test("a reply that was cut off goes on once, however often Continue is pressed", async ({
  site,
  person,
}) => {
  site.model.script(({ messages }) =>
    messages.length === 1 ? { text: "It began", finish: "length" } : "and it ended.",
  );
  const { page } = await person("ana");
  await startThread(page, "Tell me");
  await expect(messages(page)).toContainText("cut off at the model's output limit");
  await expectAccessible(page);

  await button(page, "Continue").dblclick();
  await expect(messages(page)).toContainText("and it ended.");
  await expect(button(page, "Continue")).toHaveCount(0);
  await send(page, "Thanks");
  await expect(messages(page).getByText("and it ended.")).toHaveCount(2);
  await expect(messages(page).getByText("Continue.")).toHaveCount(1);
});

test("the wait for an overloaded model is shown, also after a reload, and can be stopped", async ({
  site,
  person,
}) => {
  site.model.script(() => failure(529, "Overloaded", { "retry-after": "30" }));
  const { page } = await person("ana");
  await startThread(page, "Hello");
  await page.reload();
  await expect(messages(page)).toContainText(
    /test\/main is overloaded.* Trying again in \d+ seconds/,
  );

  await button(page, "Stop").click();
  await expect(messages(page)).toContainText("This reply was stopped.");
  await expect(messages(page)).not.toContainText("Trying again");
});
