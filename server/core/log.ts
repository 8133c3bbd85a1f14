import { type DestinationStream, type Logger, pino } from "pino";
import { codeOf } from "./errors";
import { isIncognito } from "./keys";

export type Log = Logger;

/** Providers' and Prisma's errors quote prompts and arguments, so a message is never logged. */
function describeError(error: unknown): object {
  if (!(error instanceof Error)) return { name: typeof error };
  const stack = error.stack ?? "";
  const messageAt = stack.indexOf(error.message);
  const frames = messageAt < 0 ? [] : stack.slice(messageAt + error.message.length).split("\n");
  return {
    name: error.name,
    code: codeOf(error),
    kind: "kind" in error ? error.kind : undefined,
    status: "status" in error ? error.status : undefined,
    at: frames.filter((line) => line.startsWith("    at ")).map((line) => line.slice(7))[0],
  };
}

/** Log errors under `err` and session keys under `key`: both are made safe here. */
export const createLog = (level: string, destination?: DestinationStream): Log =>
  pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      hooks: {
        // Given an error and no message, pino would take the error's.
        logMethod(args, method) {
          if (typeof args[0] === "object") args[1] ??= "";
          method.apply(this, args);
        },
      },
      serializers: {
        err: describeError,
        key: (key: string) => (isIncognito(key) ? "(incognito)" : key),
      },
    },
    destination,
  );
