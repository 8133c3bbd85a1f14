import { isMissing } from "../support/programs";
import { pictureUpload, textFile } from "../support/uploads";
import {
  button,
  chooseFromThreadMenu,
  composer,
  expect,
  gate,
  messages,
  send,
  startThread,
  test,
} from "./fixtures";

test.skip(isMissing("chromium"));

test.beforeEach(({ site }) => {
  const endless = { text: "Once upon a time", chunks: 2, hold: gate().opened };
  site.model.script(({ messages }) => (messages.length === 1 ? endless : undefined));
});

test("Stop ends the reply alone, and Remove takes one's own waiting message back", async ({
  person,
}) => {
  const [{ page, api }, ben] = [await person("ana"), await person("ben")];
  const key = await startThread(page, "Tell a story");
  await api.sessions.patch.mutate({ key, visibility: "team" });
  await send(page, "On second thoughts");
  await ben.api.chat.send.mutate({ key, message: "From ben" });
  await expect(messages(page).getByText("Queued")).toHaveCount(2);

  await button(page, "Remove").click();
  await expect(composer(page)).toHaveValue("On second thoughts");
  await expect(messages(page).getByText("Queued")).toHaveCount(1);
  await expect(messages(page)).toContainText("Once upo");
  await button(page, "Stop").click();
  await expect(messages(page)).toContainText(/This reply was stopped.*You said:.*From ben/s);
});

test("Remove brings a waiting message's files back, or names them", async ({ person }) => {
  const { page, api } = await person("ana");
  const key = await startThread(page, "Tell a story");
  await expect(messages(page)).toContainText("Once upo");
  await page.locator("input[type=file]").setInputFiles(textFile("note.txt", "Inside"));
  const answered = page.waitForResponse(/chat\.send/);
  await send(page, "See this");
  await (await answered).finished();
  const remove = messages(page).getByRole("button", { name: "Remove", exact: true });
  await remove.click();
  await expect(page.getByRole("list", { name: "Attachments" })).toContainText("note.txt");
  await expect(remove).toHaveCount(0);

  await api.chat.send.mutate({ key, message: "", attachments: [pictureUpload()] });
  await remove.click();
  await expect(page.getByText("Attach them again: picture.png")).toBeVisible();
});

test("a reply can be stopped after its thread is archived", async ({ person }) => {
  const { page } = await person("ana");
  await startThread(page, "Tell a story");
  await expect(messages(page)).toContainText("Once upo");
  await chooseFromThreadMenu(page, "Archive");
  await expect(composer(page)).toHaveCount(0);
  await button(page, "Stop").click();
  await expect(messages(page)).toContainText("This reply was stopped");
});
