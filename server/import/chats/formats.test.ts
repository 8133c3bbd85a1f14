import { describe, expect, test } from "vitest";
import { CHAT_START, chatgptChat, node, turns } from "../../../tests/support/exports";
import { LIMITS } from "../../core/limits";
import { chatgpt } from "./chatgpt";
import { claude } from "./claude";
import { libreChat } from "./librechat";
import { openWebUi } from "./open-webui";
import { TOO_LARGE, readRecords } from "../records";
import { placeMessages } from "./tree";

const NOW = Date.parse("2030-01-01");

async function read(format, record) {
  expect(format.fits(record)).toBe(true);
  const all = await placeMessages(await format.read(record), NOW);
  const texts = (onPath) => all.filter((each) => each.onPath === onPath).map(({ text }) => text);
  return { all, path: texts(true), others: texts(false) };
}

describe("ChatGPT", () => {
  const reply = async (text: string, metadata = {}) =>
    (await read(chatgpt, chatgptChat("c", [node("a", "assistant", text, { metadata })]))).path[0];

  test("markers that repeat long links add only a few times their text's length", async () => {
    const address = `https://example.com/${"a".repeat(900)}`;
    const references = [{ matched_text: "\ue200a\ue201", safe_urls: [address] }];
    const text = await reply("Yes\ue200a\ue201. ".repeat(500), { content_references: references });
    expect(text.split(address).length - 1).toBe(19);
    expect(text).toMatch(/Yes\. Yes\.$/);
  });

  test("only what people were shown stays, below the nearest message that does", async () => {
    const hidden = { metadata: { is_visually_hidden_from_conversation: true } };
    const nodes = [
      node("s", "system", "rules"),
      node("i", "user", { content_type: "user_editable_context", parts: ["about me"] }),
      node("h", "user", "context", hidden),
      node("q", "user", {
        content_type: "multimodal_text",
        parts: [{ content_type: "audio_transcription", text: "Spoken" }, "and typed"],
      }),
      node("old", "assistant", "First try"),
      node("t", "assistant", { content_type: "thoughts", text: "hm" }, { parent: "q" }),
      node("c", "assistant", { content_type: "code", text: "print(1)" }),
      node("b", "assistant", "search(x)", { recipient: "browser" }),
      node("r", "tool", "results"),
      node("a1", "assistant", "Part one", { metadata: { model_slug: "gpt-5" } }),
      node("a2", "assistant", "Part two"),
      node("blank", "assistant", " "),
    ];
    const { all, path, others } = await read(
      chatgpt,
      chatgptChat("c", nodes, { default_model_slug: "o3" }),
    );
    expect(path).toEqual(["Spoken\n\nand typed", "Part one", "Part two"]);
    expect(others).toEqual(["First try"]);
    expect(all.map(({ id, parent }) => `${parent?.id} ${id}`)).toEqual([
      ...["undefined q", "q old", "q a1", "a1 a2"],
    ]);
    expect(all.slice(2).map(({ model }) => model)).toEqual(["gpt-5", "o3"]);
    expect(all[0].time).toBe((CHAT_START + 180.25) * 1000);
  });

  test("the open branch is followed, or else the newest, whatever the links lack", async () => {
    const nodes = [...turns("Q", "Old"), node("new", "assistant", "New", { parent: "n0" })];
    const pathOf = async (nodes, fields) =>
      (await read(chatgpt, chatgptChat("c", nodes, fields))).path;
    expect(await pathOf(nodes, { current_node: "n1" })).toEqual(["Q", "Old"]);
    expect(await pathOf(nodes, { current_node: "gone" })).toEqual(["Q", "New"]);
    expect(
      await pathOf([node("a", "user", "Q", { parent: "b" }), node("b", "assistant", "A")]),
    ).toEqual([...["Q", "A"]]);
    expect(await pathOf([node("a", "user", "Q", { parent: "gone", create_time: null })])).toEqual([
      "Q",
    ]);
    expect(await pathOf([], { mapping: undefined })).toEqual([]);
  });

  test("a picture is known by its id, and a page of an upload is not shown", async () => {
    const parts = [
      "file-service://file-A1",
      "sediment://file_b2",
      "sediment://c#file_d#p_0.jpg",
    ].map((pointer) => ({ content_type: "image_asset_pointer", asset_pointer: pointer }));
    const [{ role, files }] = (
      await read(chatgpt, chatgptChat("c", [node("t", "tool", { parts })]))
    ).all;
    expect([role, ...files.map(({ id }) => id)]).toEqual(["assistant", "file-A1", "file_b2"]);
  });

  test("markers become links or their words, and leave nothing else", async () => {
    const cite = "\ue200cite\ue202turn0search1\ue201";
    const items = [{ title: "Tides [2]", url: "https://sea.example/a_(b)" }];
    expect(
      await reply(
        `\ue203In \ue200entity\ue202["city","Oslo",0]\ue201.\ue204 ${cite} Also\ue200navlist\ue202x\ue201. \ue200cite\ue202tur`,
        { content_references: [{ matched_text: cite, items }] },
      ),
    ).toBe("In Oslo. ([Tides \\[2\\]](https://sea.example/a_%28b%29)) Also.");
    const page = { title: "Old", url: "https://old.example/" };
    const citations = [{ start_ix: 3, end_ix: 13, metadata: page }];
    expect(await reply("😀So【3†source】【4†source】. 【注意】", { citations })).toBe(
      "😀So ([Old](https://old.example/)). 【注意】",
    );
    const script = [{ matched_text: cite, items: [{ url: "javascript:alert(1)" }] }];
    expect(
      await reply(`No${cite} [data](sandbox:/mnt/a.csv)`, { content_references: script }),
    ).toBe("No data");
  });
});

describe("Claude", () => {
  const message = (uuid, sender, minute, fields) => ({
    ...{ uuid, sender, created_at: `2024-03-01T09:0${minute}:00.000000Z` },
    ...fields,
  });
  const chat = (messages, fields = {}) =>
    read(claude, { uuid: "c", name: "", chat_messages: messages, ...fields });
  const reply = async (...content) =>
    (await chat([message("a", "assistant", 0, { content })])).path[0];
  const artifact = (input) => ({
    type: "tool_use",
    name: "artifacts",
    input: { id: "x", ...input },
  });

  test("parents decide the branches, and else time does, with the person first", async () => {
    const linked = [
      message("new", "assistant", 2, { text: "New", parent_message_uuid: "q" }),
      message("q", "human", 0, {
        text: "Q",
        parent_message_uuid: "00000000-0000-4000-8000-000000000000",
      }),
      message("old", "assistant", 1, { text: "Old", parent_message_uuid: "q" }),
    ];
    expect(await chat(linked)).toMatchObject({ path: ["Q", "New"], others: ["Old"] });
    expect((await chat(linked, { current_leaf_message_uuid: "old" })).path).toEqual(["Q", "Old"]);
    const tied = ["A1", "Q1", "Q2", "A2"].map((text) =>
      message(text, text[0] === "Q" ? "human" : "assistant", 0, { text }),
    );
    expect((await chat(tied)).path).toEqual(["Q1", "A1", "Q2", "A2"]);
  });

  test("blocks count for more than the flat text, and only text is shown", async () => {
    const citations = [{ end_index: 4, details: { url: "https://www.sea.example/" } }];
    const content = [
      { type: "thinking", thinking: "hm" },
      { type: "injected_prompt_block", text: "injected" },
      { type: "text", text: "<antThinking>hm</antThinking>" },
      { type: "text", text: "Yes. Sure.", citations },
    ];
    expect((await chat([message("a", "assistant", 0, { text: "hm", content })])).path).toEqual([
      "Yes. ([sea.example](https://www.sea.example/)) Sure.",
    ]);
  });

  test("an artifact is content, as its changes leave it", async () => {
    expect(
      await reply(
        artifact({ command: "create", title: "Sum", language: "js", content: "a + b" }),
        artifact({ command: "update", old_str: "+", new_str: "$&" }),
      ),
    ).toBe("**Sum**\n\n```js\na $& b\n```");
    const text = 'See<antArtifact type="text/html" title="Page">\n```\n</antArtifact>Done';
    expect(await reply({ type: "text", text })).toBe("See\n**Page**\n\n````html\n```\n````\nDone");
  });

  test("an upload brings its text, or only its name", async () => {
    const attachments = [{ file_name: "a.pdf", extracted_content: "Rent" }];
    const files = [{ file_name: "a.pdf" }, { file_name: "b.png" }];
    const { all } = await chat([message("q", "human", 0, { attachments, files, files_v2: files })]);
    expect(all[0].files).toEqual([
      { name: "a.pdf.txt", content: Buffer.from("Rent") },
      { name: "b.png" },
    ]);
  });
});

describe("Open WebUI", () => {
  const chat = (messages, currentId = "stale") =>
    read(openWebUi, { id: "c", chat: { history: { messages, currentId } } });
  const reply = async (fields) => (await chat({ a: { role: "assistant", ...fields } })).path[0];

  test("an edited first message is another root, and missing fields are made up for", async () => {
    const messages = {
      q1: {
        role: "user",
        content: "Old",
        parentId: null,
        childrenIds: ["a2"],
        timestamp: CHAT_START,
      },
      q2: { role: "user", content: "New", childrenIds: ["a2"], timestamp: CHAT_START + 1 },
      a2: { content: "A", parentId: "q2", childrenIds: ["q3", "gone"] },
      q3: { role: "user", content: "More" },
      stub: { done: true },
    };
    const { all, path, others } = await chat(messages);
    expect({ path, others }).toEqual({ path: ["New", "A", "More"], others: ["Old"] });
    expect(all.find(({ id }) => id === "a2").role).toBe("assistant");
    expect((await chat(messages, "q1")).path).toEqual(["Old"]);
    const flat = [
      { role: "user", content: "Q" },
      { role: "assistant", content: "A" },
    ];
    expect((await read(openWebUi, { models: [], messages: flat })).path).toEqual(["Q", "A"]);
  });

  test("typed details go, unless they are code, and an answer comes once", async () => {
    const typed =
      '<details type="reasoning" done="true">\n<summary>x</summary>&gt; ```</details>\n';
    const kept = `<details><summary>More</summary></details>\n\`\`\`html\n${typed}\`\`\``;
    expect(await reply({ content: typed + kept })).toBe(kept);
    const output = [
      { type: "reasoning", content: [{ type: "output_text", text: "hm" }] },
      { type: "message", content: [{ type: "output_text", text: "Answer" }] },
    ];
    for (const content of ["", typed, `${typed}Answer`]) {
      expect(await reply({ content, output })).toBe("Answer");
    }
  });

  test("sources become links, and pictures files", async () => {
    const sources = [{ source: { name: "web" }, metadata: [{ source: "https://sea.example/" }] }];
    expect(await reply({ content: "Yes [1], not [2] or `a[1]`.", sources })).toBe(
      "Yes ([sea.example](https://sea.example/)), not [2] or `a[1]`.",
    );
    const drawn = { role: "assistant", content: "Here ![a](data:image/png;base64,AQI=)" };
    expect((await chat({ drawn })).all).toMatchObject([
      { text: "Here", files: [{ name: "image.png" }] },
    ]);
    const files = ["data:image/png;base64,AQI=", "/api/v1/files/7"].map((url) => ({ url }));
    expect((await chat({ q: { role: "user", files } })).all[0].files).toEqual([
      { name: "image.png", content: Buffer.from([1, 2]) },
      { name: "image" },
    ]);
  });
});

describe("LibreChat", () => {
  const message = (messageId, isCreatedByUser, fields = {}) => ({
    ...{ messageId, isCreatedByUser, text: messageId, sender: "User" },
    ...fields,
  });
  const chat = (fields) => read(libreChat, { conversationId: "c", ...fields });
  const reply = async (fields) => (await chat({ messages: [message("a", false, fields)] })).all[0];

  test("the last sibling is the current one, in a nested list and in a flat one", async () => {
    const children = [message("A1", false), message("A2", false)];
    const nested = [message("Q1", true), message("Q2", true, { children })];
    const flat = [
      ...["Q1", "Q2"].map((id) => message(id, true, { parentMessageId: "0000-0000" })),
      ...children.map((child) => ({ ...child, parentMessageId: "Q2" })),
    ];
    for (const fields of [{ messages: nested }, { messagesTree: nested }, { messages: flat }]) {
      expect(await chat(fields)).toMatchObject({ path: ["Q2", "A2"], others: ["Q1", "A1"] });
    }
  });

  test("parts count for more than the text, and a failure is marked", async () => {
    const content = [
      ...[null, { type: "think", think: "hm" }, { type: "tool_call", tool_call: {} }],
      { type: "text", text: { value: "Yes.\\ue202turn0search0 \ue203So\ue204" } },
    ];
    const attachments = [{ web_search: { turn: 0, organic: [{ link: "https://sea.example/" }] } }];
    expect(await reply({ content, attachments })).toMatchObject({
      ...{ role: "assistant", time: NOW },
      text: "Yes. ([sea.example](https://sea.example/)) So",
    });
    expect((await reply({ error: true })).ending).toBe("error");
    expect((await reply({ unfinished: true })).ending).toBe("aborted");
  });
});

test("records are the same wherever the bytes are cut, and a torn file gives those before the tear", async () => {
  const records = [{ a: ["ş😀\n", 1.5, null], b: {} }, "text", [[]], { __proto__: null, c: true }];
  async function all(text: string, size: number, found = []) {
    const bytes = Buffer.from(text);
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, at) =>
      bytes.subarray(at * size, (at + 1) * size),
    );
    for await (const record of readRecords(chunks, { bytes: 1e6 })) found.push(record);
    return found;
  }
  for (const size of [1, 7, 999]) {
    expect(await all(`\ufeff${JSON.stringify(records, null, 1)}\r\n`, size)).toEqual(records);
  }
  expect(await all('{"a":1}', 3)).toEqual([{ a: 1 }]);
  const found = [];
  await expect(all('[{"a":1},{"b":', 99, found)).rejects.toThrow("ends too early");
  expect(found).toEqual([{ a: 1 }]);
});

test("a message that is too long for one comes whole as a file", async () => {
  const texts = [0, 1].map((over) => "x".repeat(LIMITS.messageBytes + over));
  const [fitting, long] = (await read(chatgpt, chatgptChat("c", turns(...texts)))).all;
  expect([fitting.text.length, fitting.files]).toEqual([LIMITS.messageBytes, []]);
  expect([long.text.length, String(long.files[0].content) === texts[1]]).toEqual([4001, true]);
});

test("a record with too long a list is passed over, and the next is read", async () => {
  const listing = (length) => ({ a: { list: Array.from({ length }, (_, i) => i % 2 || {}) } });
  const records = [51, 50].map(listing);
  const limits = { bytes: 1e6, listLength: 50 };
  const found = [];
  for await (const record of readRecords([Buffer.from(JSON.stringify(records))], limits))
    found.push(record);
  expect(found).toEqual([TOO_LARGE, records[1]]);
});
