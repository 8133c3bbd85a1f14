import { once } from "node:events";
import http from "node:http";
import { describe, expect, test, vi } from "vitest";
import { testGateway } from "../support/gateway";

const ROUTES = {
  "/api/trpc/sessions.create": {},
  "/v1/chat/completions": { model: "tacet", messages: [{ role: "user", content: "Hello" }] },
};

const update = (change: object) => (t) =>
  t.operator.api.users.update.mutate({ username: "ana", ...change });

const CHANGES = [
  ["nothing changes", "token", () => {}, 200],
  [
    "its token is revoked",
    "token",
    (t, { id }) => t.operator.api.tokens.revoke.mutate({ id }),
    401,
  ],
  [
    "its sign-in ends",
    "cookie",
    (_, { api, actor }) => api.signIns.end.mutate({ id: actor.signInId }),
    401,
  ],
  ["its person is disabled", "token", update({ disabled: true }), 401],
  [
    "its person is erased",
    "token",
    (t) => t.operator.api.users.erase.mutate({ username: "ana" }),
    401,
  ],
  ["its person is demoted", "token", update({ role: "viewer" }), 403],
  ["its browser's person is demoted", "cookie", update({ role: "viewer" }), 403],
] as const;

describe.each(Object.entries(ROUTES))("while the body for %s arrives", (path, body) => {
  test.each(CHANGES)("%s", async (_, credential, change, status) => {
    const t = await testGateway();
    const ana = await t.person("ana");
    const caller = credential === "token" ? await ana.token() : ana;
    const check = vi.spyOn(
      t.gateway.credentials,
      credential === "token" ? "withToken" : "withSignIn",
    );
    const headers = { ...caller.headers, "content-type": "application/json" };
    const request = http.request(t.url + path, { method: "POST", headers });
    const answered = once(request, "response");
    request.write(" ");
    await vi.waitFor(() => expect(check).toHaveResolved(), 10_000);

    await change(t, caller);
    request.end(JSON.stringify(body));
    const [response] = await answered;
    expect(response.resume().statusCode).toBe(status);
    const { sessions } = await t.operator.api.sessions.list.query({ everyone: true });
    expect(sessions).toHaveLength(status === 200 ? 1 : 0);
  });
});
