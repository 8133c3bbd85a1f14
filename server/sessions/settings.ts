import { Mutex } from "async-mutex";
import { requireMayPatch } from "../access/rights";
import type { Actor } from "../core/actor";
import { GatewayError } from "../core/errors";
import type { Session } from "../core/session";
import { requireEffort } from "../models/effort";
import type { Models } from "../models/models";
import type { Audit } from "../people/audit";
import type { SessionStores } from "../store/stores";
import type { LastModels } from "./last-model";
import type { Sessions } from "./sessions";
import { sharedTitle } from "./titles";

export type SessionPatch = Partial<
  Pick<Session, "label" | "pinned" | "archived" | "model" | "effort" | "visibility">
>;

interface Dependencies {
  stores: SessionStores;
  models: Models;
  lastModels: LastModels;
  audit: Audit;
  sessions: Sessions;
}

/** People's changes to a session's title, model, sharing and place in the lists. */
export class SessionSettings {
  /** One change at a time, or one that was checked as narrowing could undo a narrower one. */
  private readonly lock = new Mutex();

  constructor(private readonly deps: Dependencies) {}

  patch(actor: Actor, key: string, patch: SessionPatch): Promise<Session> {
    const { stores, models, lastModels, audit, sessions } = this.deps;
    return this.lock.runExclusive(async () => {
      const session = await sessions.get(actor, key);
      requireMayPatch(actor, session, patch);
      const { visibility = session.visibility } = patch;
      if (session.incognito && visibility !== "private") {
        throw new GatewayError("bad_request", "An incognito thread cannot be shared.");
      }
      if (session.kind === "main" && patch.archived) {
        throw new GatewayError("bad_request", "The main session cannot be archived.");
      }
      const model = patch.model && models.choose(patch.model);
      if (patch.effort)
        requireEffort(
          models.of(model === undefined ? session : { ...session, model }),
          patch.effort,
        );
      const labelSource = patch.label === undefined ? undefined : "chosen";

      const isShared = session.visibility === "private" && visibility !== "private";
      const { label = isShared ? await sharedTitle(stores.of(key), session) : undefined } = patch;

      if (visibility !== session.visibility) {
        await audit.recordAct(actor, session, `share.${visibility}`);
      }
      const patched = await sessions.update(session, { ...patch, model, label, labelSource });
      if (model !== undefined) await lastModels.remember(patched);
      return patched;
    });
  }
}
