import type { z } from "zod";
import { formatCount } from "./text";

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

const FORMATS: Record<string, string> = {
  url: "an address such as https://example.com",
  datetime: "a date and time such as 2030-01-15T14:00:00Z",
  base64: "base64",
};

const UNITS: Record<string, string> = { string: "character", array: "item" };

function bounded(origin: string, side: string, bound: number | bigint): string {
  const [unit, count] = [UNITS[origin], formatCount(Number(bound))];
  if (!unit) return `must be ${side} ${count}`;
  return `must have ${side} ${count} ${unit}${bound === 1 ? "" : "s"}`;
}

/** Words what is wrong with a field, to follow its name. A schema's own message comes first. */
export function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === undefined) return "is required";
      return `must be ${TYPES[issue.expected] ?? issue.expected}`;
    case "too_small":
      if (issue.origin in UNITS && issue.minimum === 1) return "must not be empty";
      return bounded(issue.origin, issue.inclusive ? "at least" : "more than", issue.minimum);
    case "too_big":
      return bounded(issue.origin, issue.inclusive ? "at most" : "less than", issue.maximum);
    case "invalid_value":
      return `must be ${issue.values.length > 1 ? "one of " : ""}${issue.values.map(String).join(", ")}`;
    case "invalid_format":
      return issue.format === "regex"
        ? `must match ${issue.pattern}`
        : `must be ${FORMATS[issue.format] ?? `a valid ${issue.format}`}`;
    default:
      return undefined;
  }
}
