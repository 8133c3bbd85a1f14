import fc from "fast-check";
import { expect, test } from "vitest";
import { chatgpt } from "../../server/import/chats/chatgpt";
import { claude } from "../../server/import/chats/claude";
import { libreChat } from "../../server/import/chats/librechat";
import { openWebUi } from "../../server/import/chats/open-webui";
import { readRecords } from "../../server/import/records";
import { placeMessages } from "../../server/import/chats/tree";
import { EntryReader } from "../../server/import/openclaw/entries";
import { unreadable } from "../../server/import/report";
import { fromLine, toLine } from "../../server/sessions/jsonl";
import { chatgptChat, node } from "../support/exports";
import { damaged, fuzz, textOf } from "../support/fuzz";

const NOW = Date.parse("2030-01-01");
const [time, url] = ["2024-03-01T09:00:00Z", "https://example.com"];

const markup = textOf(
  ...[
    "\ue200",
    "\ue201",
    "\ue202",
    "\ue203",
    "cite",
    "entity",
    "【1†",
    "】",
    "```",
    "](sandbox:",
    "[",
  ],
  ...[
    "<antArtifact ",
    "</antArtifact>",
    "<details ",
    "</details>",
    ">",
    ":::artifact{",
    "![](data:",
  ],
);

const citations = [{ start_ix: 3, end_ix: 8, metadata: { url, extra: { cited_message_idx: 1 } } }];
const references = [
  { matched_text: "\ue200cite\ue201", items: [{ url, title: "A" }], safe_urls: [url] },
];
const picture = { content_type: "image_asset_pointer", asset_pointer: "file-service://file-1" };
const artifact = (input: object) => ({
  type: "tool_use",
  name: "artifacts",
  input: { id: "a", ...input },
});

const SAMPLES = [
  [
    chatgpt,
    chatgptChat("c", [
      node(
        "q",
        "user",
        { content_type: "multimodal_text", parts: [picture, "Hi"] },
        { metadata: { attachments: [{ id: "file-1", name: "a.png" }] } },
      ),
      node("a", "assistant", "See【1†a】 \ue200cite\ue201", {
        recipient: "all",
        metadata: { citations, content_references: references, model_slug: "m" },
      }),
    ]),
  ],
  [
    claude,
    {
      ...{ uuid: "c", name: "Chat", created_at: time, current_leaf_message_uuid: "a" },
      chat_messages: [
        {
          uuid: "q",
          sender: "human",
          text: "Hi",
          created_at: time,
          attachments: [{ file_name: "a.pdf", extracted_content: "Text" }],
        },
        {
          ...{ uuid: "a", parent_message_uuid: "q", sender: "assistant" },
          content: [
            { type: "text", text: "See", citations: [{ end_index: 2, details: { url } }] },
            artifact({ command: "create", type: "text/html", title: "T", content: "Old" }),
            artifact({ command: "update", old_str: "Old", new_str: "New" }),
          ],
        },
      ],
    },
  ],
  [
    openWebUi,
    {
      ...{ id: "c", title: "Chat", created_at: 1_700_000_000 },
      chat: {
        history: {
          currentId: "a",
          messages: {
            q: { role: "user", content: "Hi", childrenIds: ["a"], files: [{ name: "a", url }] },
            a: {
              role: "assistant",
              parentId: "q",
              content: "See [1]",
              timestamp: 1,
              error: { content: "No" },
              sources: [{ source: { url, name: "A" }, metadata: [{ source: url }] }],
            },
          },
        },
      },
    },
  ],
  [
    libreChat,
    {
      ...{ conversationId: "c", title: "Chat", options: { model: "m" } },
      messagesTree: [
        {
          ...{
            messageId: "q",
            isCreatedByUser: true,
            text: "Hi",
            createdAt: time,
            files: [{ filename: "a", text: "Text" }],
          },
          children: [
            {
              messageId: "a",
              content: [{ type: "text", text: { value: "See \ue202turn0search0" } }],
              attachments: [
                {
                  type: "web_search",
                  web_search: { turn: 0, organic: [{ link: url, title: "A" }] },
                },
              ],
            },
          ],
        },
      ],
    },
  ],
].map(([format, sample]) => [format.id, format, sample]);

test.each(SAMPLES)(
  "a damaged chat from %s gives a tree with one path",
  async (_, format, sample) => {
    expect(await placeMessages(await format.read(sample), NOW)).toHaveLength(2);
    await fuzz(
      damaged(sample, markup),
      async (record) => {
        const placed = await placeMessages(await format.read(record), NOW);
        const path = placed.filter(({ onPath }) => onPath);
        const isSound = ({ parent, time, text }, at) =>
          placed.indexOf(parent) < at && time >= 0 && time <= NOW && typeof text === "string";
        expect(
          placed.every(isSound) && path.every(({ parent }, at) => parent === path[at - 1]),
        ).toBe(true);
      },
      1500,
    );
  },
);

test("an export's records are the same however its bytes arrive, and other bytes are refused", async () => {
  async function read(bytes: Uint8Array, cut: number) {
    const records = [];
    const chunks = [bytes.subarray(0, cut), bytes.subarray(cut)];
    for await (const record of readRecords(chunks, { bytes: 1e6 })) records.push(record);
    return JSON.stringify(records);
  }
  const json = fc
    .array(fc.jsonValue({ stringUnit: "binary", maxDepth: 2 }), { maxLength: 3 })
    .map(JSON.stringify);
  await fuzz(
    fc.tuple(json, fc.nat(60)),
    (given) => expect(read(Buffer.from(given[0]), given[1])).resolves.toBe(given[0]),
    100,
  );
  await fuzz(fc.tuple(json, fc.nat(60), fc.nat(255)), ([text, at, byte]) => {
    const bytes = Buffer.from(text);
    bytes[at % bytes.length] = byte;
    return read(bytes, at).catch((error) => expect(unreadable(error)).toBeDefined());
  });
});

const wrapped =
  'System: [x] Hi\n\nSender (untrusted metadata):\n```json\n{"id":"1","name":"Ana"}\n```\n\nHi';
const LINES = [
  {
    type: "message",
    message: { role: "user", content: wrapped, __openclaw: { senderId: 1, senderName: "Ana" } },
  },
  {
    type: "message",
    message: {
      ...{ role: "assistant", provider: "p", model: "m", stopReason: "toolUse", timestamp: 1 },
      usage: { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 },
      content: [
        { type: "thinking", thinking: "Hm" },
        { type: "toolCall", id: "c", name: "read", arguments: { path: "a" } },
      ],
    },
  },
  {
    type: "message",
    message: {
      role: "toolResult",
      toolCallId: "c",
      toolName: "read",
      content: [{ type: "image", data: "AA==", mimeType: "image/png" }],
    },
  },
  { type: "message", message: { role: "bashExecution", command: "ls", output: "a" } },
  { type: "branch_summary", summary: "Left" },
  {
    type: "compaction",
    summary: "So far",
    tokensBefore: 9,
    tacet: { reason: "manual", ledger: { pins: [], items: [], omitted: 0 } },
  },
  {
    type: "custom",
    customType: "tacet.notice",
    data: { level: "info", text: "Hi", phrase: { id: "Hi" } },
  },
];

test("every line of a damaged transcript gives an entry, which an archive can hold", () =>
  fuzz(
    fc.tuple(damaged(LINES), fc.boolean()),
    ([lines, native]) => {
      const reader = new EntryReader({ native, channel: "telegram", report() {} }, NOW);
      for (const [at, line] of lines.entries()) {
        if (line?.constructor !== Object) continue;
        const entry = reader.read(
          { id: `e${at}`, type: line.type, line: at, onBranch: true },
          line,
        );
        const back = fromLine(toLine(entry, null));
        if (entry.type !== "custom") expect([back.id, back.type]).toEqual([entry.id, entry.type]);
        fromLine(JSON.stringify({ id: "e", timestamp: line.summary ?? line.type, ...line }));
      }
    },
    1000,
  ));
