import { randomUUID } from "node:crypto";
import { WAIVER } from "../../server/access/approvals";
import { usualPrincipals } from "../../server/access/principals";
import type { Harness } from "./harness";
import { takeTurn } from "./runs";
import { grantedWorkspace } from "../../server/memory/workspaces";

export type Call = [name: string, input?: unknown];

/**
 * Takes a turn in which the model makes these calls, and returns what each gave back to it. In
 * incognito, the owner first waives the question about calls that leave the thread.
 */
export async function callTools(t: Harness, key: string, ...calls: Call[]): Promise<string[]> {
  const { incognito, ownerId } = await t.gateway.sessions.load(key);
  if (incognito)
    await t.gateway.stores.memory.approvals.allow({ key, asker: ownerId, scope: WAIVER });
  const cue = `Go ${randomUUID()}`;
  const toolCalls = calls.map(([name, input = {}]) => ({ name, arguments: input }));
  let results: string[] = [];
  t.model.script(({ messages, lastUserText }) => {
    if (!lastUserText.includes(cue)) return "Noted.";
    if (messages.at(-1).role === "user") return { toolCalls };
    results = messages.slice(-calls.length).map(({ text }) => text);
    return "Done.";
  });
  const { error } = await takeTurn(t, key, cue);
  t.model.script(() => undefined);
  if (error) throw new Error(error);
  return results;
}

export const callTool = async (t: Harness, key: string, ...call: Call) =>
  (await callTools(t, key, call))[0];

/** A session as a chat platform or automation would have made it, with one message in it. */
export async function seedSession(t: Harness, rest: string, fields: object, text = "Hello") {
  const key = `agent:${fields.agentId ?? "main"}:${rest}`;
  await t.gateway.sessions.ensure({ key, agentId: "main", ...fields });
  await takeTurn(t, key, text);
  return key;
}

/** The tools that a session's next request would offer. */
export async function toolsOf(t: Harness, key: string) {
  const { contexts, sessions } = t.gateway;
  const session = await sessions.load(key);
  return (await contexts.target(session, usualPrincipals(session))).preamble.tools;
}

export const workspaceOf = (t: Harness, host) =>
  grantedWorkspace(t.gateway.state, { host, confined: host.visibility !== "private" });
