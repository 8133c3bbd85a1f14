import { expect, test } from "vitest";
import { testThread } from "../support/gateway";

test("the system prompt gives the date, and changes only at the machine's midnight", async () => {
  const { t, ana, key } = await testThread();
  for (const time of ["2030-01-16T00:01", "2030-01-16T23:59", "2030-01-17T00:01"]) {
    t.clock.set(time);
    await ana.say(key, "hello");
  }
  const [morning, night, next] = t.model.requests.map(({ system }) => system);
  expect(morning).toMatch(/Today is Wed Jan 16 2030\.$/);
  expect(night).toBe(morning);
  expect(next).toMatch(/Today is Thu Jan 17 2030\.$/);
});

test("it names the person only where nobody else writes", async () => {
  const { t, ana, key } = await testThread();
  const [ben, root] = [await t.person("ben"), await t.person("root", "admin")];
  await ana.say(key, "alone");
  await ana.api.sessions.patch.mutate({ key, visibility: "team" });
  await ana.say(key, "together");
  await ben.say(key, "together");
  await root.say("agent:main:main", "at home");

  const [alone, anas, bens, home] = t.model.requests.map(({ system }) => system);
  expect(alone).toContain("The user is ana.");
  expect(bens).toBe(anas);
  expect(anas + home).not.toContain("The user is");
});
