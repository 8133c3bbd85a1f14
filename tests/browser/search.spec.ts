import { isMissing } from "../support/programs";
import { button, expect, messages, test } from "./fixtures";

test.skip(isMissing("chromium"));
test.use({ siteOptions: { window: 200_000 } });

async function search(page, query: string, option: string | RegExp) {
  await expect(button(page, "Search")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill(query);
  await page.getByRole("option", { name: option }).click();
}

/** The marked words, if they are inside the list's visible part. */
const matchInView = (page) =>
  messages(page).evaluate((box) => {
    const { top, bottom, right } = box.getBoundingClientRect();
    return [...(CSS.highlights.get("match") ?? [])].flatMap((range: Range) => {
      const { x, y } = range.getBoundingClientRect();
      return y > top && y < bottom && x < right ? range.toString() : [];
    });
  });

test("the palette opens an archived thread by its title", async ({ person }) => {
  const { page, api, thread } = await person("ana");
  const key = await thread({ label: "Şehir planı" });
  await api.sessions.patch.mutate({ key, archived: true });
  await search(page, "sehir", "Şehir planı Archived");
  await expect(page.getByText("This thread is archived")).toBeVisible();
});

test("a match deep in a long message lands in view and unfolded, also the second time", async ({
  site,
  person,
}) => {
  const filler = "Nothing to see here.\n\n".repeat(100);
  const code = `\`\`\`js\n${"a + ".repeat(200)}wombat\n\`\`\`\n\n`;
  site.model.script(() => `${filler}The **quokka** sleeps.\n\n${filler}${code}${filler}`);
  const { page, thread, say } = await person("ana");
  await say(await thread({ label: "Animals" }), `${filler.repeat(3)}A zebra grazes.\n\n${filler}`);

  for (const word of ["quokka", "quokka", "wombat", "zebra", "zebra"]) {
    await search(page, word, new RegExp(word));
    await expect.poll(() => matchInView(page)).toEqual([word]);
    if (word === "zebra") await button(page, "Show less").click();
    await button(page, "Go to the latest message").click();
    await expect.poll(() => matchInView(page)).toEqual([]);
  }
  expect(page.url()).not.toContain("zebra");
});
