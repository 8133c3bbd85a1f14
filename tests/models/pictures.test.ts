import { once } from "node:events";
import http from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../server/core/limits";
import { withContents } from "../../server/models/file-contents";
import { testThread } from "../support/gateway";
import { pictureUpload } from "../support/uploads";

test.each([
  { api: "openai-completions" },
  { api: "openai-completions", dialect: "groq" },
  { api: "openai-responses" },
  { api: "anthropic-messages" },
  { api: "google-generative-ai" },
  { api: "bedrock-converse-stream" },
  { api: "ollama" },
])("pictures arrive whole and in order, past a redirect: %j", async ({ api, dialect }) => {
  const { t, ana, key } = await testThread({ api });
  const lengths = [];
  const server = http.createServer(({ url, headers }, response) => {
    lengths.push(headers["content-length"]);
    response.writeHead(307, { location: new URL(url, t.model.url).href }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  t.configure({ models: { providers: { test: { baseUrl, dialect } } } });

  const attachments = Array.from({ length: LIMITS.attachments }, (_, i) => pictureUpload(`${i}`));
  const sent = await ana.api.chat.send.mutate({ key, message: "Ünï", attachments, wait: true });
  expect(sent).toMatchObject({ status: "ok" });
  const body = JSON.stringify(t.model.requests[0].body);
  expect(body.match(/iVBOR[^"]+/g)).toEqual(attachments.map(({ data }) => data));
  // Some servers refuse a body of unknown length.
  expect(lengths).toEqual([expect.stringMatching(/^\d+$/)]);
});

test("once pictures fill a request, the older ones are left out, and are not read", async () => {
  const read = [];
  const data = "A".repeat(LIMITS.requestPictureBytes / 2);
  const files = { base64: async (id) => (read.push(id), data) };
  const messages = ["a", "b", "c", "d"].map((id) => ({
    role: "user",
    content: [{ type: "image", mimeType: "image/png", data: "", file: { id } }],
  }));
  const sent = (await withContents(files, messages)).map(({ content: [block] }) => block);
  const note = expect.stringContaining("left out");
  expect(sent.map(({ text, file }) => text ?? file.id)).toEqual([note, note, "c", "d"]);
  expect(read).not.toContain("a");
});

test("pictures that lie in their message count too, and its first ones go first", async () => {
  const data = "A".repeat(LIMITS.requestPictureBytes / 2);
  const content = ["a", "b", "c"].map((mimeType) => ({ type: "image", mimeType, data }));
  const [sent] = await withContents({}, [{ role: "toolResult", content }]);
  expect(sent.content.map(({ type, mimeType }) => mimeType ?? type)).toEqual(["text", "b", "c"]);
});
