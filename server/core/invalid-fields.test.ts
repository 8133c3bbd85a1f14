import { expect, test } from "vitest";
import { z } from "zod";
import { wordIssue } from "./invalid-fields";

test.each([
  [z.string(), undefined, "is required"],
  [z.int(), 1.5, "must be a whole number"],
  [z.string().trim().min(1), "  ", "must not be empty"],
  [z.string().min(8), "short", "must have at least 8 characters"],
  [z.array(z.int()).max(1), [1, 2], "must have at most 1 item"],
  [z.number().positive(), 0, "must be more than 0"],
  [z.number().max(1000), 1001, "must be at most 1,000"],
  [z.enum(["jsonl", "md"]), "pdf", "must be one of jsonl, md"],
  [z.url(), "here", "must be an address such as https://example.com"],
  [z.string().min(1, "name one"), "", "name one"],
])("case %#: an invalid field is told in plain words", (schema, value, words) => {
  expect(schema.safeParse(value, { error: wordIssue }).error?.issues[0]?.message).toBe(words);
});
