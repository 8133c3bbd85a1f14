import type { Role, Scope } from "../core/actor";
import { GatewayError, codeOf } from "../core/errors";
import type { Database } from "./database";
import { fromRow } from "./rows";

export interface Person {
  id: string;
  username: string;
  role: Role;
  passwordHash: string | null;
  oidcId: string | null;
  monthlyTokens: number | null;
  signInVersion: number;
  disabled: boolean;
  createdAt: number;
}

export interface Token {
  id: string;
  personId: string;
  hash: string;
  name: string | null;
  scope: Scope;
  createdAt: number;
}

export type NewAccount = Pick<Person, "id" | "username" | "role" | "createdAt"> & Partial<Person>;

export type PersonChange = Partial<
  Pick<Person, "role" | "passwordHash" | "disabled" | "monthlyTokens">
>;

const toPerson = fromRow<Person>;

const ACTIVE_ADMIN = { role: "admin", disabled: false };

export class PeopleTable {
  /** Every request asks for a person by id or a token by hash, and only this class changes one. */
  private readonly known = { people: new Map<string, Person>(), tokens: new Map<string, Token>() };
  /** Tells a row that was read before a change from one that may be kept. */
  private changes = 0;

  constructor(private readonly db: Database) {}

  async create(person: NewAccount): Promise<Person> {
    const created = await this.db.person.create({ data: person }).catch((error: unknown) => {
      if (codeOf(error) !== "P2002") throw error;
      throw new GatewayError("conflict", `The username "${person.username}" is taken.`);
    });
    return toPerson(created);
  }

  async find(
    where: { id: string } | { username: string } | { oidcId: string },
  ): Promise<Person | null> {
    const known = "id" in where && this.known.people.get(where.id);
    if (known) return known;
    const { changes } = this;
    const row = await this.db.person.findFirst({ where });
    const person = row && toPerson(row);
    if (person && changes === this.changes) this.known.people.set(person.id, person);
    return person;
  }

  async list(ids?: string[]): Promise<Person[]> {
    const where = { id: ids && { in: ids } };
    return (await this.db.person.findMany({ where, orderBy: { username: "asc" } })).map(toPerson);
  }

  async hasAdmin(): Promise<boolean> {
    return (await this.db.person.count({ where: ACTIVE_ADMIN })) > 0;
  }

  /** Refuses a change that would leave no admin. */
  update({ id, role, disabled }: Person, change: PersonChange, signOut: boolean): Promise<Person> {
    return this.db
      .$transaction(async (tx) => {
        const data = { ...change, signInVersion: { increment: signOut ? 1 : 0 } };
        const person = await tx.person.update({ where: { id }, data });
        if (
          role === "admin" &&
          !disabled &&
          (await tx.person.count({ where: ACTIVE_ADMIN })) === 0
        ) {
          throw new GatewayError(
            "conflict",
            "This is the last admin. Make someone else admin first.",
          );
        }
        return toPerson(person);
      })
      .finally(() => this.forget());
  }

  /** Their tokens and chat identities go with them. */
  async remove(id: string): Promise<void> {
    await this.db.person.deleteMany({ where: { id } });
    this.forget();
  }

  async createToken(token: Token): Promise<void> {
    await this.db.token.create({ data: token });
  }

  async findToken(
    where: { id: string } | { hash: string },
  ): Promise<(Token & { person: Person }) | null> {
    const known = "hash" in where && this.known.tokens.get(where.hash);
    const token = known || (await this.loadToken(where));
    const person = token && (await this.find({ id: token.personId }));
    return person && { ...token, person };
  }

  async listTokens(personId?: string): Promise<(Token & { person: Person })[]> {
    const tokens = await this.db.token.findMany({
      where: { personId },
      include: { person: true },
      orderBy: { createdAt: "asc" },
    });
    return tokens.map((row) => ({ ...fromRow<Token>(row), person: toPerson(row.person) }));
  }

  async removeToken(id: string): Promise<void> {
    await this.db.token.deleteMany({ where: { id } });
    this.forget();
  }

  private async loadToken(where: { id: string } | { hash: string }): Promise<Token | null> {
    const { changes } = this;
    const row = await this.db.token.findFirst({ where });
    const token = row && fromRow<Token>(row);
    if (token && changes === this.changes) this.known.tokens.set(token.hash, token);
    return token;
  }

  private forget(): void {
    this.changes++;
    this.known.people.clear();
    this.known.tokens.clear();
  }
}
