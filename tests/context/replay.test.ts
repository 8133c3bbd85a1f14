import { expect, test } from "vitest";
import { replay } from "../../bench/replay-requests";
import { userMessage } from "../../server/core/messages";
import { assistantMessage, exchanges } from "../support/long-chat";
import { call, result } from "../support/transcripts";

test("a replayed conversation is compacted, and its early identifier is still at hand", async () => {
  const path = "src/mill42.ts";
  const messages = [
    userMessage(`Later we need ${path}`),
    assistantMessage("Noted."),
    ...exchanges(12, 1000),
    userMessage("Read it now."),
    assistantMessage([call("c", "read", { path })], { stopReason: "toolUse" }),
    result("c", "export {};"),
  ];
  const totals = await replay(messages, 8192);
  expect(totals).toMatchObject({ requests: 14, rejected: 0, used: 1, inContext: 1 });
  expect(totals.compactions).toBeGreaterThan(0);
});
