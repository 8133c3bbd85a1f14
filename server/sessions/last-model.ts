import { audienceOfPerson } from "../access/audience";
import type { Actor } from "../core/actor";
import type { Session } from "../core/session";
import type { Models } from "../models/models";
import type { Tables } from "../store/stores";

interface Dependencies {
  tables: Tables<"people">;
  models: Models;
}

/** The model that each person last chose for a thread, which the New thread screen starts on. */
export class LastModels {
  constructor(private readonly deps: Dependencies) {}

  /** Null once the model has left the configuration, or is closed to them. */
  async of(actor: Actor): Promise<string | null> {
    const { personId } = actor;
    const { tables, models } = this.deps;
    const person = personId === null ? null : await tables.people.find({ id: personId });
    return (
      models.list([audienceOfPerson(actor)]).find(({ ref }) => ref === person?.lastModel)?.ref ??
      null
    );
  }

  /** For a session whose owner has just chosen its model. */
  async remember({ kind, incognito, ownerId, agentId, model }: Session): Promise<void> {
    if (incognito || kind !== "dashboard" || ownerId === null) return;
    const { tables, models } = this.deps;
    // Someone who goes back to the default follows it again when an admin changes it.
    const isDefault = model === models.of({ agentId, model: null }).ref;
    await tables.people.set(ownerId, { lastModel: isDefault ? null : model });
  }
}
