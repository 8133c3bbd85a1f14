import { requirePersonal } from "../access/account";
import { requireStarter } from "../access/incognito";
import type { ConfigFile } from "../config/file";
import type { GetConfig } from "../config/schema";
import type { Actor } from "../core/actor";
import type { Clock } from "../core/clock";
import type { Session } from "../core/session";
import type { Audit } from "../people/audit";
import type { Tables } from "../store/stores";
import { IN_PLACE, type Sessions } from "./sessions";

export interface IncognitoPolicy {
  default?: boolean;
  allowKeep?: boolean;
}

interface Dependencies {
  config: GetConfig;
  configFile: ConfigFile;
  clock: Clock;
  tables: Tables<"people">;
  audit: Audit;
  sessions: Sessions;
}

/** What people and admins choose about incognito. */
export class IncognitoChoices {
  constructor(private readonly deps: Dependencies) {}

  /** Whether the New thread screen opens with the switch on. A person's choice outranks the admins'. */
  async isDefaultFor({ personId, mayGoIncognito }: Actor): Promise<boolean> {
    const { config, tables } = this.deps;
    if (personId === null || !mayGoIncognito) return false;
    const person = await tables.people.find({ id: personId });
    return person?.startsIncognito ?? config().session.incognito.default;
  }

  /** With null, the person follows the gateway's default again. */
  setDefault(actor: Actor, on: boolean | null): Promise<void> {
    return this.deps.tables.people.set(requirePersonal(actor), { startsIncognito: on });
  }

  async setPolicy(actor: Actor, policy: IncognitoPolicy): Promise<void> {
    const edits = Object.entries(policy).map(([name, value]: [string, unknown]) => ({
      path: ["session", "incognito", name],
      value,
    }));
    this.deps.configFile.edit(edits);
    await this.deps.audit.record(actor, "incognito.policy", null);
  }

  /** Starts the thread's idle time again, as a message would. */
  async extend(actor: Actor, key: string): Promise<Session> {
    const { clock, sessions } = this.deps;
    const session = await sessions.get(actor, key);
    requireStarter(actor, session, "extend");
    return sessions.update(session, { lastInteractionAt: clock.now(), ...IN_PLACE });
  }
}
