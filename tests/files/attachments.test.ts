import { expect, test } from "vitest";
import { refusal, testThread } from "../support/gateway";
import { pngFile, textFile } from "../support/uploads";

const MB = 1024 * 1024;

const attach = (person, key: string, { name, buffer }, message = "") =>
  person.api.chat.send.mutate({
    key,
    message,
    attachments: [{ name, data: buffer.toString("base64") }],
    wait: true,
  });

test("a text file reads the same with a byte order mark and CRLF, and alone it names the thread", async () => {
  const { t, ana, key } = await testThread();
  await attach(ana, key, textFile("notes.txt", "bir\niki ğ\n"));
  await attach(ana, key, textFile("notes.txt", "\ufeffbir\r\niki ğ\r\n"));
  const expected = "Attached file notes.txt:\n\nbir\niki ğ\n";
  expect(t.model.requests.map((request) => request.lastUserText)).toEqual([expected, expected]);
  expect((await ana.row(key)).label).toBe("notes.txt");
});

test.each([
  [textFile("empty.txt", ""), "empty.txt is empty"],
  [textFile("wide.txt", Buffer.from("\ufeffhello", "utf16le")), "wide.txt is neither UTF-8 text"],
  [textFile("old.txt", Buffer.from("café", "latin1")), "old.txt is neither UTF-8 text"],
  [textFile("cut.png", pngFile("").buffer.subarray(0, 12)), "cut.png is neither UTF-8 text"],
  [textFile("huge.log", Buffer.alloc(10 * MB + 1, "a")), "over the limit of 10 MB"],
  [pngFile("banner.png", { width: 8001 }), "more than 8000 pixels"],
])("a bad file is refused by name, and nothing is stored: %#", async (file, reason) => {
  const { ana, key } = await testThread();
  await expect(attach(ana, key, file, "Look")).rejects.toThrow(reason);
  expect(await ana.entries(key)).toEqual([]);
});

test("a file does not count towards the limit of a message, but does towards that of incognito", async () => {
  const config = { session: { incognito: { maxBytesPerUser: "3mb" } } };
  const { ana, key } = await testThread({ incognito: true, window: 1_000_000, config });
  const file = textFile("big.txt", "some words ".repeat(MB / 7));
  expect(await attach(ana, key, file)).toMatchObject({ status: "ok" });
  await expect(attach(ana, key, file)).rejects.toThrow("maxBytesPerUser");
});

test("history can leave files out, and only those who may read a transcript can fetch them", async () => {
  const { t, ana, key } = await testThread();
  const ben = await t.person("ben");
  const photo = pngFile("photo.jpg");
  await attach(ana, key, photo);
  const { entries, transcript } = await ana.api.chat.history.query({ key, omitFiles: true });
  const block = { type: "image", mimeType: "image/png", fileName: "photo.jpg" };
  expect(entries[0].message.content).toEqual([{ ...block, data: "" }]);

  const address = { key, sessionId: transcript.sessionId, entryId: entries[0].id, index: 0 };
  const fetch = (person, change = {}) =>
    person.api.chat.attachment.query({ ...address, ...change });
  await expect(fetch(ben)).rejects.toMatchObject(refusal("NOT_FOUND"));
  await expect(fetch(ben, { key: await ben.thread() })).rejects.toMatchObject(refusal("NOT_FOUND"));
  await ana.api.sessions.patch.mutate({ key, visibility: "team-read" });
  expect(await fetch(ben)).toEqual({ ...block, data: photo.buffer.toString("base64") });

  await ana.api.sessions.reset.mutate({ key });
  await expect(fetch(ben)).rejects.toMatchObject(refusal("NOT_FOUND"));
  expect(await fetch(ana)).toMatchObject(block);
});
