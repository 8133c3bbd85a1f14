import fc from "fast-check";
import { expect, test } from "vitest";
import { ThinkTags } from "./think-tags";

test.each([
  ["<think>a < b 🚚</think>\n\nYes.", "a < b 🚚", "Yes."],
  ["\n <think></think>Yes </think>", "", "Yes </think>"],
  ["<think>Never closed</thi", "Never closed</thi", ""],
  ["Use <think>x</think>", "", "Use <think>x</think>"],
  ["<thinking>x", "", "<thinking>x"],
  ["<th", "", "<th"],
  ["<think>a</think> <think>b</think>c", "ab", "c"],
])("%j is parted alike wherever its pieces end", (whole, thinking, text) => {
  const characters = [...whole];
  const property = fc.property(fc.infiniteStream(fc.integer({ min: 1, max: 9 })), (sizes) => {
    const parts = { thinking: "", text: "" };
    const tags = new ThinkTags((part, delta) => void (parts[part] += delta));
    for (const rest = [...characters]; rest.length > 0;)
      tags.push(rest.splice(0, sizes.next().value).join(""));
    tags.end();
    expect(parts).toEqual({ thinking, text });
  });
  fc.assert(property, { seed: 1 });
});
