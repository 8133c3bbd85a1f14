// Scores the error classifier on a JSON list of labelled provider errors.
import fs from "node:fs";
import { type FailureKind, classify } from "../server/models/classify";
import { dataFile } from "./measure";

interface Case {
  provider: string;
  status?: number;
  body: unknown;
  expect: FailureKind;
  /** What was exceeded or broken. */
  kind?: string;
  limit?: number;
  requested?: number;
  input?: number;
  output?: number;
  neverFits?: boolean;
}

function mistakes(known: Case): string[] {
  const got = classify(known);
  // The labels count an unknown model among the invalid requests.
  const kind = got.kind === "unknown_model" ? "invalid_request" : got.kind;
  const exceeded = ["window", "bytes", "output", "image"].find((name) => name === known.kind);
  const checks: Record<string, [unknown, unknown]> = {
    kind: [kind, known.expect],
    exceeded: [got.exceeded, known.neverFits ? "rate" : exceeded],
  };
  if (exceeded === "window" || known.neverFits || (exceeded === "output" && known.limit)) {
    checks.limit = [got.limit, known.limit];
  }
  if (exceeded === "window") {
    checks.output = [got.output, known.output];
    // `requested` alone may or may not include the output, so no answer is not a wrong one.
    if (known.input ?? got.input) checks.input = [got.input, known.input ?? known.requested];
  }
  return Object.entries(checks)
    .filter(([, [actual, expected]]) => actual !== expected)
    .map(([name, [actual, expected]]) => `${name} is ${String(actual)}, not ${String(expected)}`);
}

const file = dataFile("provider-errors.json");
if (!file) process.exit();

const cases = JSON.parse(fs.readFileSync(file, "utf8")) as Case[];
let right = 0;
for (const [index, known] of cases.entries()) {
  const wrong = mistakes(known);
  if (wrong.length === 0) right++;
  else console.log(`Case ${index + 1} (${known.provider}): ${wrong.join("; ")}`);
}
console.log(`${right} of ${cases.length} right in kind, in what was exceeded and in the numbers.`);
