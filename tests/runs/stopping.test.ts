import { expect, test } from "vitest";
import { refusal, testThread } from "../support/gateway";
import { pictureUpload } from "../support/uploads";

/** A reply to ana that never ends, behind which a message of hers and one of ben's wait. */
async function busyThread() {
  const { t, ana, key } = await testThread();
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  const ben = await t.person("ben");
  t.model.script(({ lastUserText }) =>
    lastUserText.endsWith("First") ? { text: "", hold: new Promise(() => {}) } : "Done.",
  );
  const feed = await ana.watch("chat.events", { key });
  const send = async ({ api }, message) => (await api.chat.send.mutate({ key, message })).runId;
  const asked = t.model.nextRequest();
  const first = await send(ana, "First");
  await asked;
  const [hers, his] = [await send(ana, LONG), await send(ben, "From ben")];
  const statusOf = async (runId) =>
    (await feed.until((event) => event.type === "run.ended" && event.runId === runId)).result
      .status;
  return { t, ana, ben, key, first, hers, his, statusOf };
}

const LONG = "A second thought.\n".repeat(30).trim();

test("stopping a reply leaves the waiting messages their turns", async () => {
  const { ana, key, first, hers, his, statusOf } = await busyThread();
  await ana.api.chat.stopReply.mutate({ key, runId: first });
  expect(await statusOf(first)).toBe("aborted");
  expect(await statusOf(hers)).toBe("ok");
  expect(await statusOf(his)).toBe("ok");
});

test("a stop that names another run stops nothing", async () => {
  const { ana, key, first, hers, his } = await busyThread();
  await ana.api.chat.stopReply.mutate({ key, runId: hers });
  const snapshot = await (await ana.watch("chat.events", { key })).until("snapshot");
  expect(snapshot).toMatchObject({ runId: first, queued: [{ runId: hers }, { runId: his }] });
});

test("only its sender removes a waiting message, once, and gets all its text back", async () => {
  const { t, ana, ben, key, first, hers, his, statusOf } = await busyThread();
  const remove = ({ api }) => api.chat.removeQueued.mutate({ key, runId: hers });
  await expect(remove(ben)).rejects.toMatchObject(refusal("FORBIDDEN"));
  expect(await remove(ana)).toEqual({ text: LONG, fileNames: [] });
  await expect(remove(ana)).rejects.toThrow("no longer waiting");

  await ana.api.chat.stopReply.mutate({ key, runId: first });
  expect(await statusOf(his)).toBe("ok");
  expect(t.model.requests.at(-1).text).toContain("From ben");
  expect(t.model.requests.at(-1).text).not.toContain("second thought");
});

test("a waiting message names its files, in the queue and when it is removed", async () => {
  const { ana, key } = await busyThread();
  const attachments = [pictureUpload(), { name: "note.txt", data: btoa("Inside") }];
  const { runId } = await ana.api.chat.send.mutate({ key, message: "See", attachments });
  const { queued } = await (await ana.watch("chat.events", { key })).until("snapshot");
  expect(queued.at(-1).text).toBe("See · picture.png · note.txt");
  expect(await ana.api.chat.removeQueued.mutate({ key, runId })).toEqual({
    text: "See",
    fileNames: ["picture.png", "note.txt"],
  });
});
