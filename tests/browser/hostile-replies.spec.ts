import { OVERSIZED, TANGLED } from "../support/hostile-markdown";
import { isMissing } from "../support/programs";
import { button, expect, gate, messages, send, startThread, test } from "./fixtures";

test.skip(isMissing("chromium"));
test.use({ siteOptions: { window: 1_000_000 } });

const NOTE = "too long or too deeply nested to format";

test("no reply breaks its page, while it streams or after a reload", async ({ site, person }) => {
  const { page } = await person("ana");
  await startThread(page, "Hello");
  await expect(messages(page)).toContainText("You said: Hello");
  const replies = { ...OVERSIZED, tangled: Object.values(TANGLED).slice(0, 8).join("\n\n") };
  for (const [name, text] of Object.entries(replies)) {
    const { opened: hold, open: release } = gate();
    const reply = `Here is ${name}\n\n${text}\n\nEnd of ${name}`;
    site.model.script(() => ({ text: reply, chunks: 8, hold }));
    await send(page, "More");
    await expect(messages(page).getByText(`Here is ${name}`)).toBeAttached();
    release();
    await expect(messages(page).getByText(`End of ${name}`)).toBeInViewport();
    await expect(button(page, "Stop")).toHaveCount(0);
  }
  await page.reload();
  await expect(messages(page).getByText("End of tangled")).toBeInViewport();
  await expect(messages(page).getByText(NOTE).first()).toBeAttached();
});

test("nor does its reasoning, or a summary", async ({ site, person }) => {
  const deep = OVERSIZED["a quote in 3,000 quotes"];
  const headings = ["Decisions", "Open TODOs", "Constraints/Rules", "Pending user asks"];
  const summary = `${headings.map((name) => `## ${name}\n- None.`).join("\n\n")}\n\n${deep}`;
  site.model.script(({ isSummary }) =>
    isSummary ? summary : { thinking: deep, text: "Done. ".repeat(3000) },
  );
  const { page, api } = await person("ana");
  const key = await startThread(page, "Think");
  await expect(button(page, "Regenerate")).toBeVisible();
  await button(page, "Thinking").click();
  await expect(messages(page).getByText(deep)).toHaveCount(1);

  await api.sessions.compact.mutate({ key });
  await page.getByRole("button", { name: "Compacted" }).click();
  await expect(messages(page).getByText(deep)).toHaveCount(2);
});

test("code that would take minutes to colour stays plain, and the next block is coloured", async ({
  site,
  person,
}) => {
  const slow = "a ".repeat(45_000);
  site.model.script(() => `\`\`\`cs\n${slow}\n\`\`\`\n\n\`\`\`js\nconst n = "<b>";\n\`\`\``);
  const { page } = await person("ana");
  await startThread(page, "Code");
  await expect(page.locator(".hljs-string")).toHaveText('"<b>"');
  expect(await messages(page).locator("pre code").first().innerHTML()).toBe(slow);
});
