import { readableBy, searchedFor, seesEarlierTranscripts } from "../access/review";
import type { Actor } from "../core/actor";
import type { Session } from "../core/session";
import type { Audit } from "../people/audit";
import type { Sessions } from "../sessions/sessions";
import type { SessionStores } from "../store/stores";
import { type Hit, type SearchRequest, searchMessages } from "./search";

export interface Found extends Hit {
  label: string | null;
}

interface Dependencies {
  stores: SessionStores;
  sessions: Sessions;
  audit: Audit;
}

/** Search for people, in every version. An incognito thread is searched only when its own key is given. */
export class MessageSearch {
  constructor(private readonly deps: Dependencies) {}

  async search(
    actor: Actor,
    { key, everyone = false, ...asked }: SearchRequest & { key?: string; everyone?: boolean },
  ): Promise<Found[]> {
    const { stores } = this.deps;
    const request = { ...asked, everyVersion: true };
    if (key !== undefined) {
      const session = await this.deps.sessions.get(actor, key);
      await this.deps.audit.recordSearch(actor, session, request.query);
      const filter = [{ key, currentOnly: !seesEarlierTranscripts(actor, session) }];
      const hits = await searchMessages(stores.of(key).index, filter, request);
      return hits.map((hit) => ({ ...hit, label: session.label }));
    }

    const hits = await searchMessages(stores.durable.index, searchedFor(actor, everyone), request);
    // Finding nothing also tells an admin something.
    if (everyone) await this.deps.audit.recordSearch(actor, null, request.query);
    const found = new Map<string, Session | null>();
    for (const key of new Set(hits.map((hit) => hit.sessionKey))) {
      const session = await stores.durable.sessions.find(readableBy(actor), key);
      if (session && everyone) await this.deps.audit.recordSearch(actor, session, request.query);
      found.set(key, session);
    }
    return hits.flatMap((hit) => {
      const session = found.get(hit.sessionKey);
      return session ? [{ ...hit, label: session.label }] : [];
    });
  }
}
