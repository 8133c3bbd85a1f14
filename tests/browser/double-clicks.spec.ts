import { isMissing } from "../support/programs";
import { button, composer, expect, gate, messages, startThread, test } from "./fixtures";

test.skip(isMissing("chromium"));

/** The second click comes once the first has had its effect, and lands on whatever is there then. */
async function doubleClick(page, target, effect: () => Promise<unknown>) {
  await target.click();
  await effect();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

function countRequests(page, procedure: string) {
  let count = 0;
  page.on("request", (request) => (count += Number(request.url().includes(`/${procedure}?`))));
  return () => count;
}

test("a double click on Send does not stop the reply, and one on Fork makes one", async ({
  site,
  person,
}) => {
  const { opened: hold, open: release } = gate();
  const { page } = await person("ana");
  await startThread(page, "Hello");
  await expect(messages(page)).toContainText("You said: Hello");
  site.model.script(() => ({ text: "First half, second half.", chunks: 2, hold }));
  const [stops, forks] = ["chat.stopReply", "sessions.fork"].map((name) =>
    countRequests(page, name),
  );
  await composer(page).fill("Go on");
  await doubleClick(page, button(page, "Send"), () => expect(button(page, "Stop")).toBeVisible());
  release();
  await expect(messages(page)).toContainText("second half.");

  await button(page, "Fork from here").first().dblclick();
  await expect(page.getByRole("heading", { name: "(fork)" })).toBeVisible();
  expect([stops(), forks()]).toEqual([0, 1]);
});

test("a double click unpins one fact, which Undo brings back", async ({ person }) => {
  const { page, say, row } = await person("ana");
  const key = await startThread(page, "Hello");
  // The last could pass for a pin's number.
  for (const fact of ["Red", "Green", "1"]) await say(key, `/pin ${fact}`);
  await page.getByRole("button", { name: "Context:" }).click();
  await expect(page.getByText("Room left")).toBeVisible();
  const last = button(page, "Unpin 1");
  await doubleClick(page, last, () => expect(last).toHaveCount(0));
  await button(page, "Undo").click();
  await expect.poll(async () => (await row(key)).pins).toEqual(["Red", "Green", "1"]);
});

test("a double click makes one invitation, and revoking one asks first", async ({ person }) => {
  const { page, api } = await person("ana", "admin");
  await page.goto("/admin/people");
  const creations = countRequests(page, "invitations.create");
  await page.getByRole("button", { name: "Invite" }).click();
  await button(page, "Create link").dblclick();
  await button(page, "Done").click();
  expect(creations()).toBe(1);

  const dialog = page.getByRole("dialog");
  await doubleClick(page, button(page, "Revoke"), () => expect(dialog).toBeVisible());
  await button(dialog, "Revoke").click();
  await expect.poll(() => api.invitations.list.query()).toEqual([]);
});
