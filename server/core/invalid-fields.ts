import type { z } from "zod";
import { type Phrase, phrase, verbatim } from "./phrase";

/** Zod's messages are strings, so each one's phrase waits here. The schemas bound their number. */
const phrases = new Map<string, Phrase>();

/**
 * A schema's own message. Its values must come from the schema, never from the input. With values,
 * call it in `error: () =>`, since wording the first such message loads ICU, which slows a start.
 */
export function rule(message: Phrase): string {
  const english = String(message);
  phrases.set(english, message);
  return english;
}

/** A custom issue whose message quotes the input gives it as `params.phrase`. */
export const phraseOfIssue = (issue: z.core.$ZodIssue): Phrase =>
  (issue.code === "custom" && (issue.params?.phrase as Phrase | undefined)) ||
  (phrases.get(issue.message) ?? verbatim(issue.message));

const TYPES: Record<string, Phrase> = {
  string: phrase("must be text"),
  number: phrase("must be a number"),
  int: phrase("must be a whole number"),
  boolean: phrase("must be true or false"),
  array: phrase("must be a list"),
  object: phrase("must be an object"),
  record: phrase("must be an object"),
};

const FORMATS: Record<string, Phrase> = {
  url: phrase("must be an address such as https://example.com"),
  datetime: phrase("must be a date and time such as 2030-01-15T14:00:00Z"),
  base64: phrase("must be base64"),
};

const mustBe = (expected: string): Phrase => phrase("must be {expected}", { expected });

function tooSmall(origin: string, bound: number, inclusive?: boolean): Phrase {
  if (origin !== "string" && origin !== "array") {
    return inclusive
      ? phrase("must be at least {bound, number}", { bound })
      : phrase("must be more than {bound, number}", { bound });
  }
  if (bound === 1) return phrase("must not be empty");
  return origin === "string"
    ? phrase("must have at least {bound, number} characters", { bound })
    : phrase("must have at least {bound, number} items", { bound });
}

function tooBig(origin: string, bound: number, inclusive?: boolean): Phrase {
  if (origin === "string") {
    return phrase("must have at most {bound, plural, one {# character} other {# characters}}", {
      bound,
    });
  }
  if (origin === "array") {
    return phrase("must have at most {bound, plural, one {# item} other {# items}}", { bound });
  }
  return inclusive
    ? phrase("must be at most {bound, number}", { bound })
    : phrase("must be less than {bound, number}", { bound });
}

function faultOf(issue: z.core.$ZodRawIssue): Phrase | undefined {
  switch (issue.code) {
    case "invalid_type":
      if (issue.input === undefined) return phrase("is required");
      return TYPES[issue.expected] ?? mustBe(issue.expected);
    case "too_small":
      return tooSmall(issue.origin, Number(issue.minimum), issue.inclusive);
    case "too_big":
      return tooBig(issue.origin, Number(issue.maximum), issue.inclusive);
    case "invalid_value": {
      const choices = issue.values.map(String).join(", ");
      return issue.values.length > 1
        ? phrase("must be one of {choices}", { choices })
        : mustBe(choices);
    }
    case "invalid_format": {
      const { format, pattern = "" } = issue;
      if (format === "regex") return phrase("must match {pattern}", { pattern });
      return FORMATS[format] ?? phrase("must be a valid {format}", { format });
    }
    default:
      return undefined;
  }
}

/** Words what is wrong with a field, to follow its name. A schema's own message comes first. */
export function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  const fault = faultOf(issue);
  return fault && rule(fault);
}
