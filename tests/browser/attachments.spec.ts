import { text } from "node:stream/consumers";
import { pdfFile } from "../support/documents";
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

test("a file is explained as it is attached, and the text is kept", async ({ person, errors }) => {
  errors.allow(/status of 400.*api\/files/);
  const { page } = await person("ana");
  await composer(page).fill("Look at this");
  await page
    .locator("input[type=file]")
    .setInputFiles([
      textFile("huge.log", Buffer.alloc(30 * 1024 * 1024 + 1, "a")),
      pdfFile("pay.pdf", [[]], { locked: true }),
      textFile("cut.pdf", "%PDF-1.4 and no more"),
      pdfFile("scan.pdf", ["scan", "scan"]),
    ]);
  const problems = page
    .getByRole("alert")
    .filter({ hasText: "huge.log is over the limit of 30 MB" });
  await expect(problems).toContainText("pay.pdf is locked with a password");
  await expect(problems).toContainText("cut.pdf is damaged");
  await expect(page.getByRole("list", { name: "Attachments" })).toHaveText(
    /^scan.pdfScan · 2 pages/,
  );
  await expect(page.getByText("only a model that sees can read")).toBeVisible();

  await composer(page).press("Enter");
  await expect(messages(page)).toContainText("You said: Look at this");
  await expect(button(page, "Open scan.pdf")).toHaveCount(1);
  await expect(sidebar(page).getByRole("link")).toHaveCount(1);
});

test("a file that the gateway has let go of is uploaded again", async ({ person, errors }) => {
  errors.allow(/status of 404.*chat\.start/);
  const { page, api } = await person("ana");
  const answer = page.waitForResponse("**/api/files*");
  await page.locator("input[type=file]").setInputFiles(textFile("tides.txt", "High at six"));
  await api.files.discard.mutate({ id: (await (await answer).json()).id });
  await send(page, "When?");
  await expect(messages(page)).toContainText("High at six");
  await expect(sidebar(page).getByRole("link")).toHaveCount(1);
});

test("what the agent writes is a card, an SVG is a picture that runs nothing, and Settings lists both", async ({
  site,
  person,
}) => {
  const { page } = await person("ana");
  const script = `<script>fetch("/api/trpc/chat.commands")</script>`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40">${script}<circle r="30"/></svg>`;
  const toolCalls = Object.entries({ "chart.svg": svg, "notes.md": "# Plan" }).map(
    ([path, content]) => ({ name: "write", arguments: { path, content } }),
  );
  site.model.script(({ messages }) => (messages.at(-1).role === "user" ? { toolCalls } : "Done."));
  await send(page, "Draw it");

  const picture = button(page, "Open chart.svg").locator("img");
  await expect(picture).toHaveJSProperty("naturalWidth", 90);
  await expectAccessible(page);
  await expect(page.goto(await picture.getAttribute("src"))).rejects.toThrow(
    "Download is starting",
  );

  await page.goto("/settings/files");
  await expect(page.getByRole("list", { name: "Files" }).getByRole("button")).toHaveText([
    "notes.md",
    "chart.svg",
  ]);
  await expectAccessible(page);
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download notes.md" }).click();
  expect((await download).suggestedFilename()).toBe("notes.md");
  expect(await text(await (await download).createReadStream())).toBe("# Plan");
});
