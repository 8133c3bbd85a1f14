import { expect, test } from "vitest";
import { testThread } from "../support/gateway";

test("metrics are for admins, count from start-up, and hold nothing that was typed", async () => {
  const { t, ana, key } = await testThread();
  const root = await t.person("root", "admin");
  const scrape = (headers = {}) => fetch(`${t.url}/metrics`, { headers });
  t.model.script(({ isSummary }) =>
    isSummary ? undefined : { text: "canary", usage: { input: 5000, output: 7 } },
  );
  await ana.say(key, "canary ".repeat(2000));
  await ana.say(await ana.thread({ incognito: true, model: "test/canary" }), "canary");
  expect(JSON.stringify(await ana.entries(key))).toContain("canary");

  const response = await scrape(root.headers);
  expect(response.headers.get("content-type")).toContain("version=0.0.4");
  const text = await response.text();
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'tacet_turns_total{status="ok"} 2',
      'tacet_tokens_total{provider="test",kind="output"} 14',
      "tacet_turns_running 0",
      "tacet_sessions 1",
      "tacet_incognito_sessions 1",
      expect.stringMatching(/^process_resident_memory_bytes \d+/),
    ]),
  );
  expect(text).not.toMatch(/canary|\bana\b|agent:/);

  await ana.api.sessions.compact.mutate({ key });
  const later = await (await scrape(root.headers)).text();
  expect(later).toContain('tacet_compactions_total{reason="manual"} 1\n');
  expect(later).toContain('tacet_turns_total{status="ok"} 2\n');

  const others = [{}, ana.headers, (await root.token("operator.write")).headers];
  const refused = await Promise.all(others.map(scrape));
  expect(refused.map(({ status }) => status)).toEqual([401, 403, 403]);
});
