import { expect, test } from "vitest";
import { HOUR, testBridge } from "../support/bridge";
import { refusal } from "../support/gateway";

const codeIn = ({ reply }) => /code is ([A-Z2-9]{8})/.exec(reply)[1];
const pairing = { channels: { bridge: { dmPolicy: "pairing", allowFrom: [7] } } };

test("policies decide who reaches the model", async () => {
  const { t, dm, group } = await testBridge();
  const codes = async (bridge: object) => {
    t.configure({ channels: { bridge } });
    const answers = [dm("7", "hi"), dm("8", "hi"), group("g", "hi"), group("h", "hi")];
    return (await Promise.all(answers)).map(({ code, status }) => status ?? code);
  };
  const lists = { allowFrom: ["7"], groups: ["g"] };
  expect(await codes({ dmPolicy: "allowlist", groupPolicy: "allowlist", ...lists })).toEqual([
    "ok",
    403,
    "ok",
    403,
  ]);
  expect(await codes({ dmPolicy: "disabled", groupPolicy: "disabled" })).toEqual([
    403, 403, 403, 403,
  ]);
  expect(await codes({ dmPolicy: "pairing", groupPolicy: "open", requireMention: true })).toEqual([
    "ok",
    "pairing",
    "ignored",
    "ignored",
  ]);
  expect(t.model.requests).toHaveLength(3);
  expect(await group("h", "hi", { mentioned: true })).toMatchObject({ status: "ok" });
});

test("a stranger's code lets them in once an admin approves it, until that is revoked", async () => {
  const { t, dm, admin } = await testBridge(pairing);
  const code = codeIn(await dm("8", "hi", { senderName: "Bo" }));
  expect(codeIn(await dm("8", "anyone?"))).toBe(code);
  expect(await admin.api.pairing.list.query()).toMatchObject([{ code, peerId: "8", name: "Bo" }]);
  const ana = await t.person("ana");
  await expect(ana.api.pairing.approve.mutate({ code })).rejects.toMatchObject(
    refusal("FORBIDDEN"),
  );

  await admin.api.pairing.approve.mutate({ code: ` ${code.toLowerCase()} ` });
  await expect(admin.api.pairing.approve.mutate({ code })).rejects.toMatchObject(
    refusal("NOT_FOUND"),
  );
  await t.restart();
  expect([(await dm("8", "hi")).status, (await dm("9", "hi")).status]).toEqual(["ok", "pairing"]);
  await admin.api.pairing.unlink.mutate({ identity: "bridge:8" });
  expect(await dm("8", "hi")).toMatchObject({ status: "pairing" });
});

test("a code lasts an hour, and a flood of strangers is bounded", async () => {
  const { t, dm, admin } = await testBridge(pairing);
  const code = codeIn(await dm("8", "hi"));
  for (let i = 1; i < 50; i++) await dm(`s${i}`, "hi");
  expect(await dm("9", "hi")).toMatchObject({ code: 429 });
  t.clock.advance(HOUR);
  await expect(admin.api.pairing.approve.mutate({ code })).rejects.toThrow("lasts an hour");
  expect(codeIn(await dm("8", "hi"))).not.toBe(code);
  expect(await admin.api.pairing.list.query()).toHaveLength(1);
});

test("a person claims a code as their own identity, and loses its use when disabled", async () => {
  const { t, dm, admin } = await testBridge(pairing);
  const [ana, bo] = [await t.person("ana"), await t.person("bo")];
  await ana.api.pairing.claim.mutate({ code: codeIn(await dm("8", "hi")) });
  const { sessionKey } = await dm("8", "hi");
  expect(await ana.row(sessionKey)).toMatchObject({
    key: "agent:main:bridge:direct:ana",
    owner: "ana",
  });
  expect(await ana.api.pairing.identities.query()).toMatchObject([{ identity: "bridge:8" }]);
  expect(await bo.api.pairing.identities.query()).toEqual([]);
  await expect(bo.api.pairing.unlink.mutate({ identity: "bridge:8" })).rejects.toMatchObject(
    refusal("NOT_FOUND"),
  );
  const code = codeIn(await dm("8", "/link"));
  await expect(bo.api.pairing.claim.mutate({ code })).rejects.toThrow("linked to someone else");

  await t.gateway.people.update(admin.actor, "ana", { disabled: true });
  expect(await dm("8", "hi")).toMatchObject({ code: 403 });
});

test("someone who is already let in links by /link, and can unlink", async () => {
  const { t, dm } = await testBridge();
  const ana = await t.person("ana");
  await ana.api.pairing.claim.mutate({ code: codeIn(await dm("8", "/link")) });
  expect((await dm("8", "hi")).sessionKey).toBe("agent:main:bridge:direct:ana");
  await ana.api.pairing.unlink.mutate({ identity: "bridge:8" });
  expect((await dm("8", "hi")).sessionKey).toBe("agent:main:bridge:direct:8");
});

test("a claim is refused under the shared scope, and after ten wrong codes", async () => {
  const { t, dm } = await testBridge({ ...pairing, session: { dmScope: "main" } });
  const { claim } = (await t.person("ana")).api.pairing;
  const code = codeIn(await dm("8", "hi"));
  await expect(claim.mutate({ code })).rejects.toThrow("an admin has to approve");
  t.configure({ session: { dmScope: "per-peer" } });
  for (let i = 0; i < 10; i++)
    await expect(claim.mutate({ code: "WRONG" })).rejects.toThrow("no such code");
  await expect(claim.mutate({ code })).rejects.toMatchObject(refusal("TOO_MANY_REQUESTS"));
});
