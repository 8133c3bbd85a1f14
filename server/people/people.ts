import { randomUUID } from "node:crypto";
import { requireAccountAccess } from "../access/account";
import { requireOpenReview } from "../access/review";
import type { Actor, Role } from "../core/actor";
import type { Clock } from "../core/clock";
import { GatewayError } from "../core/errors";
import type { Events } from "../core/events";
import type { NewAccount, PeopleTable, Person } from "../store/people";
import type { Tables } from "../store/stores";
import type { Audit } from "./audit";
import { hashPassword, verifyPassword } from "./passwords";

export type PersonRow = Pick<
  Person,
  "id" | "username" | "role" | "disabled" | "monthlyTokens" | "timeZone" | "createdAt"
> & { signsInBy: "password" | "oidc" };

export interface NewPerson {
  username: string;
  password: string;
  role: Role;
}

export const foldUsername = (username: string): string => username.trim().toLowerCase();

export const isUsername = (name: string): boolean => /^[a-z0-9][a-z0-9._@+'-]{0,63}$/.test(name);

function toRow(person: Person): PersonRow {
  const { id, username, role, disabled, monthlyTokens, timeZone, createdAt } = person;
  const signsInBy = person.passwordHash === null ? "oidc" : "password";
  return { id, username, role, disabled, monthlyTokens, timeZone, createdAt, signsInBy };
}

interface Dependencies {
  clock: Clock;
  events: Events;
  tables: Tables<"invitations" | "people">;
  audit: Audit;
}

export class People {
  constructor(private readonly deps: Dependencies) {}

  private get table(): PeopleTable {
    return this.deps.tables.people;
  }

  async add(
    actor: Pick<Actor, "name">,
    { password, role, ...given }: NewPerson,
  ): Promise<PersonRow> {
    const username = foldUsername(given.username);
    if (!isUsername(username)) {
      throw new GatewayError(
        "bad_request",
        "A username has up to 64 letters, digits and . _ @ + ' -, and starts with a letter or digit.",
      );
    }
    const passwordHash = await hashPassword(password);
    return toRow(await this.create(actor, { username, role, passwordHash }));
  }

  async create(
    actor: Pick<Actor, "name">,
    account: Omit<NewAccount, "id" | "createdAt">,
  ): Promise<Person> {
    const createdAt = this.deps.clock.now();
    const person = await this.table.create({ ...account, id: randomUUID(), createdAt });
    await this.deps.audit.record(actor, "user.add", person.username);
    return person;
  }

  async list(): Promise<PersonRow[]> {
    return (await this.table.list()).map(toRow);
  }

  async get(username: string): Promise<Person> {
    const person = await this.table.find({ username: foldUsername(username) });
    if (!person) throw new GatewayError("not_found", `There is no user "${username}".`);
    return person;
  }

  async usernameOf(id: string): Promise<string | null> {
    return (await this.table.find({ id }))?.username ?? null;
  }

  /** Takes effect on the person's next request, and closes their open streams. */
  async update(
    actor: Actor,
    username: string,
    { password, ...change }: { role?: Role; disabled?: boolean; password?: string },
  ): Promise<PersonRow> {
    const passwordHash = password === undefined ? undefined : await hashPassword(password);
    const signOut = passwordHash !== undefined || change.disabled === true;
    const before = await this.get(username);
    if (passwordHash && before.id !== actor.personId) {
      requireOpenReview(actor, "set someone else's password, with: tacet users passwd");
    }
    const person = await this.table.update(before, { ...change, passwordHash }, signOut);
    this.deps.events.access.emit({ personId: person.id }, person.id);
    if (person.disabled || person.role !== "admin") {
      // Otherwise a link that they kept would let them back in.
      await this.deps.tables.invitations.remove({ invitedBy: person.username });
    }

    const actions = [
      passwordHash && "user.password",
      person.role !== before.role && `user.role.${person.role}`,
      person.disabled !== before.disabled && (person.disabled ? "user.disable" : "user.enable"),
    ];
    for (const action of actions)
      if (action) await this.deps.audit.record(actor, action, person.username);
    return toRow(person);
  }

  /** Null lifts the limit. */
  async setLimit(actor: Actor, username: string, monthlyTokens: number | null): Promise<PersonRow> {
    const person = await this.table.update(await this.get(username), { monthlyTokens }, false);
    await this.deps.audit.record(actor, "user.limit", person.username);
    return toRow(person);
  }

  async profile(username: string): Promise<PersonRow> {
    return toRow(await this.get(username));
  }

  async changeOwnPassword(actor: Actor, current: string, password: string): Promise<void> {
    requireAccountAccess(actor);
    if (!(await verifyPassword(current, (await this.get(actor.name)).passwordHash))) {
      throw new GatewayError("bad_request", "The current password is wrong.");
    }
    await this.update(actor, actor.name, { password });
  }
}
