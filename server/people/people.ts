import { randomUUID } from "node:crypto";
import type { Actor, Role } from "../core/actor";
import { GatewayError } from "../core/errors";
import type { Base } from "../store/base";
import type { Person } from "../store/people";
import type { Audit } from "./audit";
import { hashPassword, verifyPassword } from "./passwords";

export type PersonRow = Pick<Person, "id" | "username" | "role" | "disabled" | "createdAt">;

export interface NewPerson {
  username: string;
  password: string;
  role: Role;
}

export const foldUsername = (username: string): string => username.trim().toLowerCase();

const toRow = ({ id, username, role, disabled, createdAt }: Person): PersonRow => ({
  id,
  username,
  role,
  disabled,
  createdAt,
});

export class People {
  // A username never changes, and every session row shows one.
  private readonly usernames = new Map<string, string>();

  constructor(
    private readonly base: Base,
    private readonly audit: Audit,
  ) {}

  private get table(): Base["stores"]["durable"]["people"] {
    return this.base.stores.durable.people;
  }

  async add(
    actor: Pick<Actor, "name">,
    { password, role, ...given }: NewPerson,
  ): Promise<PersonRow> {
    const username = foldUsername(given.username);
    if (!/^[a-z0-9][a-z0-9._@-]{0,63}$/.test(username)) {
      throw new GatewayError(
        "bad_request",
        "A username has up to 64 letters, digits and . _ @ -, and starts with a letter or digit.",
      );
    }
    const person: Person = {
      id: randomUUID(),
      username,
      role,
      passwordHash: await hashPassword(password),
      signInVersion: 0,
      disabled: false,
      createdAt: this.base.clock.now(),
    };
    await this.table.create(person);
    await this.audit.record(actor, "user.add", username);
    return toRow(person);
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
    const username = this.usernames.get(id) ?? (await this.table.find({ id }))?.username;
    if (username) this.usernames.set(id, username);
    return username ?? null;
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
    const person = await this.table.update(before, { ...change, passwordHash }, signOut);
    this.base.events.access.emit({ personId: person.id }, person.id);

    const actions = [
      passwordHash && "user.password",
      person.role !== before.role && `user.role.${person.role}`,
      person.disabled !== before.disabled && (person.disabled ? "user.disable" : "user.enable"),
    ];
    for (const action of actions)
      if (action) await this.audit.record(actor, action, person.username);
    return toRow(person);
  }

  async changeOwnPassword(actor: Actor, current: string, password: string): Promise<void> {
    if (!(await verifyPassword(current, (await this.get(actor.name)).passwordHash))) {
      throw new GatewayError("bad_request", "The current password is wrong.");
    }
    await this.update(actor, actor.name, { password });
  }
}
