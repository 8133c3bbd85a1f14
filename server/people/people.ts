import { randomUUID } from "node:crypto";
import { requireAccountAccess, requirePersonal } from "../access/account";
import { requireOpenReview } from "../access/review";
import type { GetConfig } from "../config/schema";
import type { Actor, Role } from "../core/actor";
import type { Clock } from "../core/clock";
import { GatewayError } from "../core/errors";
import type { Events } from "../core/events";
import { phrase } from "../core/phrase";
import type { NewAccount, PeopleTable, Person } from "../store/people";
import type { Tables } from "../store/stores";
import type { Audit } from "./audit";
import { LONGEST_DISPLAY_NAME, isDisplayName, tidyName } from "./display-name";
import { idPrefixOf, isLinkedTo } from "./oidc-id";
import { hashPassword, verifyPassword } from "./passwords";
import { Throttle } from "./throttle";

export type PersonRow = Pick<
  Person,
  | "id"
  | "username"
  | "displayName"
  | "role"
  | "disabled"
  | "monthlyTokens"
  | "timeZone"
  | "createdAt"
> & {
  /** Someone who has a password may also be `linked` to the present identity provider. */
  signsInBy: "password" | "oidc";
  linked: boolean;
  twoStep: boolean;
};

export interface NewPerson {
  username: string;
  password: string;
  role: Role;
}

export const foldUsername = (username: string): string => username.trim().toLowerCase();

export const isUsername = (name: string): boolean => /^[a-z0-9][a-z0-9._@+'-]{0,63}$/.test(name);

interface Dependencies {
  config: GetConfig;
  clock: Clock;
  events: Events;
  tables: Tables<"invitations" | "people">;
  audit: Audit;
}

export class People {
  private readonly guesses: Throttle;

  constructor(private readonly deps: Dependencies) {
    this.guesses = new Throttle(deps.clock, 5, 5 * 60_000);
  }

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
        phrase(
          "A username has up to 64 letters, digits and . _ @ + ' -, and starts with a letter or digit.",
        ),
      );
    }
    const passwordHash = await hashPassword(password);
    return this.toRow(await this.create(actor, { username, role, passwordHash }));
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
    return (await this.table.list()).map((person) => this.toRow(person));
  }

  async get(username: string): Promise<Person> {
    const person = await this.table.find({ username: foldUsername(username) });
    if (!person)
      throw new GatewayError("not_found", phrase('There is no user "{username}".', { username }));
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
      requireOpenReview(actor, phrase("set someone else's password, with: tacet users passwd"));
    }
    const { oidc, passwords } = this.deps.config().gateway.auth;
    const idPrefix = oidc && !passwords ? idPrefixOf(oidc) : undefined;
    const person = await this.table.update(before, { ...change, passwordHash }, signOut, idPrefix);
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
    return this.toRow(person);
  }

  /** Null lifts the limit. */
  async setLimit(actor: Actor, username: string, monthlyTokens: number | null): Promise<PersonRow> {
    const person = await this.table.update(await this.get(username), { monthlyTokens }, false);
    await this.deps.audit.record(actor, "user.limit", person.username);
    return this.toRow(person);
  }

  async profile(username: string): Promise<PersonRow> {
    return this.toRow(await this.get(username));
  }

  /** An empty name takes it away. Admins can set anyone's. */
  async setDisplayName(actor: Actor, username: string, text: string): Promise<PersonRow> {
    const person = await this.get(username);
    const name = tidyName(text);
    if (name && !isDisplayName(name)) {
      const message = phrase(
        "A name has letters, up to {longestDisplayName} characters, and no brackets, @ or invisible characters.",
        { longestDisplayName: LONGEST_DISPLAY_NAME },
      );
      throw new GatewayError("bad_request", message);
    }
    const namesake = await this.table.find({ username: foldUsername(name.normalize("NFKC")) });
    if (namesake && namesake.id !== person.id) {
      throw new GatewayError(
        "conflict",
        phrase("That is someone else's username. Add more of the name."),
      );
    }
    await this.table.set(person.id, { displayName: name || null });
    await this.deps.audit.record(actor, "user.name", person.username);
    return this.profile(username);
  }

  setOwnDisplayName(actor: Actor, text: string): Promise<PersonRow> {
    requirePersonal(actor);
    return this.setDisplayName(actor, actor.name, text);
  }

  /** Of those who have one. */
  async displayNames(): Promise<{ id: string; username: string; displayName: string }[]> {
    return (await this.table.list()).flatMap(({ id, username, displayName }) =>
      displayName ? [{ id, username, displayName }] : [],
    );
  }

  /** For a change to how the actor signs in. */
  async confirmPassword(actor: Actor, password: string): Promise<Person> {
    requireAccountAccess(actor);
    const person = await this.get(actor.name);
    const key = `${person.id} ${person.passwordHash}`;
    if (this.guesses.isBlocked(key)) {
      throw new GatewayError(
        "too_many",
        phrase("Too many wrong passwords. Wait 5 minutes and try again."),
      );
    }
    this.guesses.count(key);
    if (!(await verifyPassword(password, person.passwordHash))) {
      throw new GatewayError("bad_request", phrase("The current password is wrong."));
    }
    this.guesses.clear(key);
    return person;
  }

  async changeOwnPassword(actor: Actor, current: string, password: string): Promise<void> {
    await this.confirmPassword(actor, current);
    await this.update(actor, actor.name, { password });
  }

  private toRow(person: Person): PersonRow {
    const { id, username, displayName, role, disabled, monthlyTokens, timeZone, createdAt } =
      person;
    return {
      id,
      username,
      displayName,
      role,
      disabled,
      monthlyTokens,
      timeZone,
      createdAt,
      signsInBy: person.passwordHash === null ? "oidc" : "password",
      linked: isLinkedTo(this.deps.config().gateway.auth.oidc, person.oidcId),
      twoStep: person.twoStep !== null,
    };
  }
}
