import { isMissing } from "../support/programs";
import { pngFile, textFile } from "../support/uploads";
import {
  button,
  composer,
  expect,
  expectAccessible,
  messages,
  send,
  sidebar,
  test,
} from "./fixtures";

test.skip(isMissing("chromium"));

test("files arrive by picker, paste and drop, and reach the model", async ({ site, person }) => {
  const { page } = await person("ana");
  const photo = pngFile("photo.png");
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Attach files").click();
  await (await chooser).setFiles([photo, textFile("mistake.txt", "Not this one")]);
  await button(page, "Remove mistake.txt").click();

  await composer(page).evaluate((field) => {
    const holding = (name) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([`Text of ${name}`], name));
      return transfer;
    };
    field.dispatchEvent(
      new ClipboardEvent("paste", { clipboardData: holding("pasted.md"), bubbles: true }),
    );
    field.dispatchEvent(
      new DragEvent("drop", { dataTransfer: holding("dropped.csv"), bubbles: true }),
    );
  });
  await expect(page.getByRole("list", { name: "Attachments" }).getByRole("listitem")).toHaveCount(
    3,
  );
  await expectAccessible(page);
  await send(page, "Read these");

  await expect(messages(page)).toContainText("You said");
  const [{ text, body }] = site.model.requests;
  expect(text).toContain("Text of pasted.md");
  expect(text).toContain("Text of dropped.csv");
  expect(text).not.toContain("Not this one");
  expect(JSON.stringify(body)).toContain(photo.buffer.toString("base64"));
  await button(page, "Open dropped.csv").click();
  await expect(page.getByRole("dialog")).toContainText("Text of dropped.csv");
  await expectAccessible(page);
});

test("a file that is too large or of another kind is explained, and the text is kept", async ({
  person,
  errors,
}) => {
  errors.allow(/status of 400.*chat\.start/);
  const { page } = await person("ana");
  const picker = page.locator("input[type=file]");
  await composer(page).fill("Look at this");
  await picker.setInputFiles(textFile("huge.log", Buffer.alloc(10 * 1024 * 1024 + 1, "a")));
  await expect(page.getByText("huge.log is over the limit of 10 MB")).toBeVisible();

  await picker.setInputFiles(textFile("report.zip", Buffer.from([0x50, 0x4b, 3, 4, 0, 0xff])));
  await expect(button(page, "Remove report.zip")).toBeVisible();
  await composer(page).press("Enter");
  await expect(page.getByText("report.zip is neither UTF-8 text nor")).toBeVisible();
  await expect(composer(page)).toHaveValue("Look at this");

  await button(page, "Remove report.zip").click();
  await composer(page).press("Enter");
  await expect(messages(page)).toContainText("You said: Look at this");
  await expect(sidebar(page).getByRole("link")).toHaveText(["Look at this"]);
});
