import { type Actor, isAdmin } from "../core/actor";
import { GatewayError } from "../core/errors";
import type { Session } from "../core/session";
import type { Audit } from "../people/audit";
import { seesEarlierTranscripts } from "../access/rights";
import type { Sessions } from "../sessions/sessions";
import type { Base } from "../store/base";
import type { Scope } from "../store/transcript-filter";
import { visibleTo } from "../store/match";
import { type Hit, type SearchRequest, searchMessages } from "./search";

/** As in the list of sessions, an admin's own scope is a member's, with the main sessions. */
function scopeOf(actor: Actor, everyone: boolean): Scope {
  if (everyone) {
    if (isAdmin(actor)) return visibleTo(actor);
    throw new GatewayError("forbidden", "Only admins can search everyone's sessions.");
  }
  const own = visibleTo({ ...actor, scope: "operator.write" }).map((match) => ({
    ...match,
    currentOnly: match.ownerId === undefined,
  }));
  return isAdmin(actor) ? [...own, { kind: "main" }] : own;
}

export interface Found extends Hit {
  label: string | null;
}

/** Search for people. An incognito thread is searched only when its own key is given. */
export class Finder {
  constructor(
    private readonly base: Base,
    private readonly sessions: Sessions,
    private readonly audit: Audit,
  ) {}

  async search(
    actor: Actor,
    { key, everyone = false, ...request }: SearchRequest & { key?: string; everyone?: boolean },
  ): Promise<Found[]> {
    const { stores } = this.base;
    if (key !== undefined) {
      const session = await this.sessions.get(actor, key);
      await this.audit.review(actor, session, "session.search");
      const scope = [{ key, currentOnly: !seesEarlierTranscripts(actor, session) }];
      const hits = await searchMessages(stores.of(key).index, scope, request);
      return hits.map((hit) => ({ ...hit, label: session.label }));
    }

    const hits = await searchMessages(stores.durable.index, scopeOf(actor, everyone), request);
    // Finding nothing also tells an admin something.
    if (everyone) await this.audit.record(actor, "session.search", null);
    const found = new Map<string, Session | null>();
    for (const key of new Set(hits.map((hit) => hit.sessionKey))) {
      const session = await stores.durable.sessions.find(actor, key);
      if (session && everyone) await this.audit.review(actor, session, "session.search");
      found.set(key, session);
    }
    return hits.flatMap((hit) => {
      const session = found.get(hit.sessionKey);
      return session ? [{ ...hit, label: session.label }] : [];
    });
  }
}
