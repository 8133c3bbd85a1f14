import { isMissing } from "../support/programs";
import { salesChart } from "../support/shell";
import { expect, test } from "./fixtures";

test.skip(isMissing("chromium") || isMissing("bwrap"));

test("a chart from the sandbox shows as a picture", async ({ site, person }) => {
  const { page } = await person("root", "admin");
  const { file, command } = salesChart();
  const root = await site.signIn(page.context(), "root");
  site.model.script(({ messages, tools }) =>
    tools.includes("shell") && messages.at(-1).role === "user"
      ? { toolCalls: [{ name: "shell", arguments: { command } }] }
      : "Here is the chart.",
  );
  const [key, uploads] = [await root.thread(), [(await root.upload(file)).id]];
  await root.api.chat.send.mutate({ key, message: "Draw the amounts.", uploads, wait: true });

  await page.goto(`/chat/${encodeURIComponent(key)}`);
  const picture = page.getByRole("button", { name: "Open chart.svg" }).locator("img");
  await expect.poll(() => picture.evaluate((img) => img.naturalWidth)).toBeGreaterThan(0);
  await page.goto("/admin");
  await expect(page.getByText("The sandbox is on, and confined by bubblewrap")).toBeVisible();
});
