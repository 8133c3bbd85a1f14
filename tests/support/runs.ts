import { usualPrincipals } from "../../server/access/principals";
import { userMessage } from "../../server/core/messages";
import type { Submission } from "../../server/runs/submission";
import type { Harness } from "./harness";

/** Starts a run past every door, by default for the session's owner. `ended` gives its result. */
export async function submit(
  t: Harness,
  key: string,
  text: string,
  fields: Partial<Submission> = {},
) {
  const { sessions, inbox, runs } = t.gateway;
  const session = await sessions.load(key);
  const defaults = {
    origin: "message",
    principals: usualPrincipals(session),
    message: userMessage(text),
  };
  return { ended: runs.result(await inbox.submit(session, { ...defaults, ...fields })) };
}

export const takeTurn = async (...args: Parameters<typeof submit>) => (await submit(...args)).ended;
