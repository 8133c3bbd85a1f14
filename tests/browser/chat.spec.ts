import { isMissing } from "../support/programs";
import {
  OFFLINE,
  button,
  composer,
  expect,
  expectAccessible,
  gate,
  messages,
  send,
  startThread,
  test,
} from "./fixtures";

test.skip(isMissing("chromium"));

test("a reply streams, survives a reload and shows in a second tab, while a later message queues", async ({
  site,
  person,
}) => {
  const { opened: hold, open: release } = gate();
  const reply = { text: "First half, second half.", chunks: 2, hold };
  site.model.script(({ messages }) => (messages.length === 1 ? reply : undefined));
  const { page } = await person("ana");
  await startThread(page, "Hello");
  await expect(messages(page)).toContainText("First half,");
  await send(page, "And another thing");
  await page.reload();
  const second = await page.context().newPage();
  await second.goto(page.url());

  for (const tab of [page, second]) {
    await expect(messages(tab)).toContainText(/First half,.*And another thingQueued/s);
    await expect(button(tab, "Stop")).toBeVisible();
  }
  release();
  for (const tab of [page, second]) {
    await expect(messages(tab)).toContainText("You said: And another thing");
    await expect(messages(tab).getByText("First half")).toHaveText(["First half, second half."]);
    await expect(button(tab, "Stop")).toHaveCount(0);
  }
});

test("more tabs than the browser has connections all work, and a resting one catches up", async ({
  person,
}) => {
  const { page } = await person("ana");
  await startThread(page, "Hello");
  let last = page;
  for (let i = 0; i < 7; i++) {
    last = await page.context().newPage();
    await last.goto(page.url());
    await expect(messages(last)).toContainText("You said: Hello");
  }
  await send(last, "From the last tab");
  await expect(messages(last)).toContainText("You said: From the last tab");
  await messages(page).hover();
  await expect(messages(page)).toContainText("You said: From the last tab");
});

test("Stop keeps what was written, and Retry follows a stop or a failure", async ({
  site,
  person,
}) => {
  const refusal = { error: { status: 401, body: { error: { message: "Not today." } } } };
  const replies = [
    { text: "Once upon a time", chunks: 2, hold: gate().opened },
    refusal,
    "The end.",
  ];
  site.model.script(() => replies.shift());
  const { page } = await person("ana");
  await startThread(page, "Tell a story");
  await expect(messages(page)).toContainText("Once upo");
  await button(page, "Stop").click();
  await expect(messages(page)).toContainText(/Once upo.*This reply was stopped/);

  await button(page, "Retry").click();
  await expect(messages(page).getByRole("alert")).toContainText("Not today.");
  await expectAccessible(page);
  await button(page, "Retry").click();
  await expect(messages(page)).toContainText("The end.");
});

test("Markdown is drawn, code is highlighted and copied, and tool calls are folded", async ({
  site,
  person,
}) => {
  const call = { name: "write", arguments: { path: "plan.md", content: "Step one" } };
  const text =
    "## Plan\n\nOne\nTwo  \nThree\n\n- [x] **Done**\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```js\nconst n = 1;\n```";
  site.model.script(({ messages }) =>
    messages.length === 1 ? { thinking: "Hmm.", toolCalls: [call] } : text,
  );
  const { page } = await person("ana");
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await startThread(page, "Make a plan");
  await expect(page.getByRole("heading", { name: "Plan", exact: true })).toBeVisible();
  await expect(messages(page).getByRole("cell")).toHaveText(["1", "2"]);
  expect(await messages(page).getByText("Three").innerText()).toBe("One\nTwo\nThree");
  await expect(page.locator(".hljs-keyword")).toHaveText("const");
  await button(page, "Copy code").click();
  expect(await page.evaluate("navigator.clipboard.readText()")).toBe("const n = 1;");

  await expect(messages(page)).not.toContainText("Step one");
  await button(page, "write plan.md").click();
  await expect(messages(page)).toContainText("Step one");
  await expectAccessible(page);
  await page.setViewportSize({ width: 360, height: 700 });
  await expectAccessible(page);
});

test("commands complete from the keyboard, and the chosen model answers", async ({
  site,
  person,
}) => {
  const { page } = await person("ana");
  await page.getByRole("button", { name: "Model:" }).click();
  await page.getByRole("menuitemradio", { name: "small" }).click();
  await startThread(page, "Hello");
  await expect(messages(page)).toContainText("You said: Hello");
  expect(site.model.requests.map(({ model }) => model)).toEqual(["small"]);

  await page.keyboard.type("/");
  await page.keyboard.press("ArrowUp");
  await expect(page.getByRole("option").last()).toBeInViewport();
  await page.keyboard.type("st");
  await expect(page.getByRole("option")).toHaveText([/^\/stop/, /^\/status/]);
  await expectAccessible(page);
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Tab");
  await expect(composer(page)).toHaveValue("/status ");
  await page.keyboard.press("Enter");
  await expect(messages(page)).toContainText("Model: test/small");
});

test("a lost connection is explained, the text is kept, and the chat goes on afterwards", async ({
  site,
  person,
  errors,
}) => {
  errors.allow(OFFLINE);
  const { page } = await person("ana");
  await startThread(page, "Hello");
  await expect(messages(page)).toContainText("You said: Hello");

  await site.stop();
  await expect(page.getByText("Connection lost")).toBeVisible();
  await send(page, "Still there?");
  await expect(page.getByText("The gateway cannot be reached")).toBeVisible();
  await page.getByRole("link", { name: "New thread" }).click();
  await expect(page.getByText("The gateway cannot be reached")).toHaveCount(2);
  await expect(composer(page)).toHaveValue("Still there?");

  await site.start();
  await expect(page.getByText("Connection lost")).toHaveCount(0);
  await composer(page).press("Enter");
  await expect(messages(page).getByText("Still there?")).toHaveText([
    "Still there?",
    "You said: Still there?",
  ]);
});
