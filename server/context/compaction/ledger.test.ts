import { expect, test } from "vitest";
import { assistantMessage } from "../../../tests/support/long-chat";
import { call, entriesOf, result } from "../../../tests/support/transcripts";
import { userMessage } from "../../core/messages";
import { estimateText } from "../../models/estimate";
import { renderLedger } from "../head";
import { findIdentifiers } from "./identifiers";
import { buildLedger } from "./ledger";

const valuesIn = (text: string) => [...findIdentifiers(text)].map(({ value }) => value);

const ledgerOf = (messages, more = {}) =>
  buildLedger({
    span: entriesOf(messages),
    pins: [],
    keepsIdentifiers: true,
    budget: 2000,
    ...more,
  });

test.each([
  "3f2b8c1e-9d4a-4e7b-a1c2-5d6e7f8a9b0c",
  "9fceb02d0ae598e95dc970b74767f19372d61af8",
  "https://example.org/a/b?c=1&d=2#e",
  "/etc/nginx/nginx.conf",
  "~/notes/plan",
  "src/lib/parse.ts",
  "C:\\Users\\ana\\report",
  "/home/ayşe/çizim.svg",
  "README.md",
  "db.internal:5432",
  "10.0.4.17",
  "ana.k+tag@example.org",
  "PAY-4127",
  "#88213",
  "ZFAXYZ",
  "K7Q2MX",
  "ana_k_3668",
  "4417902",
  "v2.14",
  "1.22.3-rc.1",
])("%s is an identifier, whatever stands around it", (value) => {
  for (const text of [
    `See ${value}.`,
    `("${value}"),`,
    `请看${value}。`,
    `\`${value}\`: yes`,
    `**${value}**`,
  ]) {
    expect(valuesIn(text)).toEqual([value]);
  }
});

test("ordinary prose holds none", () => {
  expect(
    valuesIn(
      "Well, e.g. the 2nd try took 1500ms and/or 3.5 hours... Isn't a well-known 24-hour wait OK?",
    ),
  ).toEqual([]);
});

test("what users wrote outranks what was used lately, and the rest is counted", async () => {
  const listing = Array.from({ length: 200 }, (_, i) => `/tmp/seen/${i}.txt`).join("\n");
  const ledger = await ledgerOf(
    [
      userMessage("My booking code is K7Q2MX"),
      assistantMessage([call("a", "read", { path: "/srv/older.txt" })]),
      result("a", listing),
      assistantMessage("Next is /srv/newer.txt"),
    ],
    { budget: 200, pins: ["Never on Mondays"] },
  );

  expect(ledger.items.slice(0, 3).map(({ value }) => value)).toEqual([
    "K7Q2MX",
    "/srv/newer.txt",
    "/srv/older.txt",
  ]);
  expect(ledger.items.length + ledger.omitted).toBe(203);
  const text = renderLedger(ledger);
  expect(text).toMatch(
    /^## Pinned facts\n- Never on Mondays.*K7Q2MX \(My booking code is\).*\d+ more items/s,
  );
  expect(estimateText(text)).toBeLessThanOrEqual(200);
});

test("changed files and failed calls carry over, also with identifiers off", async () => {
  const previous = await ledgerOf([
    assistantMessage([
      call("a", "edit", { path: "src/a.ts" }),
      call("a", "write", { path: "src/b.ts" }),
    ]),
    result("a", "Done"),
    result("a", "Disk is read-only", { isError: true }),
  ]);
  const { items } = await ledgerOf([userMessage("See PAY-4127")], {
    previous,
    keepsIdentifiers: false,
  });
  expect(items).toMatchObject([
    { kind: "failure", value: "write src/b.ts", setting: "Disk is read-only" },
    { kind: "file", value: "src/a.ts" },
  ]);
});

test("no identifier is cut where a long text without spaces is parted", async () => {
  const urls = Array.from({ length: 1500 }, (_, i) => `https://example.com/orders/${10_000 + i}`);
  const { items } = await ledgerOf([userMessage(urls.join())], { budget: Infinity });
  expect(items.map(({ value }) => value)).toEqual(urls);
});
