// Recorded conversations, as lists of messages.
import fs from "node:fs";
import { type Message, textBlock, userMessage } from "../server/core/messages";
import { assistantMessage } from "../tests/support/long-chat";
import { call, result } from "../tests/support/transcripts";

/** The session's own compactions are left out, so that every one in the replay is Tacet's. */
export const readCodingSession = (file: string): Message[] =>
  fs
    .readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .flatMap((line) => JSON.parse(line).message ?? [])
    .filter(({ role }) => ["user", "assistant", "toolResult"].includes(role))
    .map(({ usage, ...message }) =>
      typeof message.content === "string" ? userMessage(message.content) : message,
    );

/** The runs are short, so they are joined into one conversation. */
export const readAirlineRuns = (file: string): Message[] => readEachAirlineRun(file).flat();

export const readEachAirlineRun = (file: string): Message[][] =>
  JSON.parse(fs.readFileSync(file, "utf8")).map(({ traj }) =>
    traj.flatMap(({ role, content, tool_calls, tool_call_id, name }) => {
      if (role === "user") return userMessage(content);
      if (role === "tool") return result(tool_call_id, content, { toolName: name });
      if (role !== "assistant") return [];
      const calls = (tool_calls ?? []).map(({ id, function: f }) =>
        call(id, f.name, JSON.parse(f.arguments)),
      );
      return assistantMessage([...(content ? [textBlock(content)] : []), ...calls]);
    }),
  );
