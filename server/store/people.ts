import type { Role, Scope } from "../core/actor";
import { GatewayError, codeOf } from "../core/errors";
import { phrase } from "../core/phrase";
import type { Database } from "./database";
import { Prisma } from "./generated/client";
import { listInSql } from "./match";
import type { RowCache } from "./row-cache";
import { fromRow } from "./rows";

export interface Person {
  id: string;
  username: string;
  role: Role;
  displayName: string | null;
  passwordHash: string | null;
  /** Sealed. Null while two-step sign-in is off. */
  twoStep: string | null;
  resetHash: string | null;
  resetExpiresAt: number | null;
  /** The id of the admin who made the reset link. Null for the command line. */
  resetBy: string | null;
  oidcId: string | null;
  monthlyTokens: number | null;
  lastModel: string | null;
  timeZone: string | null;
  language: string | null;
  startsIncognito: boolean | null;
  disabled: boolean;
  createdAt: number;
}

export interface Token {
  id: string;
  personId: string;
  hash: string;
  name: string | null;
  scope: Scope;
  stateless: boolean;
  createdAt: number;
}

export type NewAccount = Pick<Person, "id" | "username" | "role" | "createdAt"> & Partial<Person>;

export type PersonChange = Partial<
  Pick<Person, "role" | "passwordHash" | "disabled" | "monthlyTokens">
>;

export const NO_RESET = { resetHash: null, resetExpiresAt: null, resetBy: null };

/** What can change without a check on admins, and without ending a sign-in. */
type Details = Partial<Omit<Person, keyof PersonChange | "id" | "username" | "createdAt">>;

const toPerson = fromRow<Person>;

const ACTIVE_ADMIN = { role: "admin", disabled: false };

export class PeopleTable {
  constructor(
    private readonly db: Database,
    private readonly cache: RowCache,
  ) {}

  async create(person: NewAccount): Promise<Person> {
    const created = await this.db.person.create({ data: person }).catch((error: unknown) => {
      if (codeOf(error) !== "P2002") throw error;
      throw new GatewayError(
        "conflict",
        phrase('The username "{username}" is taken.', { username: person.username }),
      );
    });
    return toPerson(created);
  }

  find(
    where: { id: string } | { username: string } | { oidcId: string } | { resetHash: string },
  ): Promise<Person | null> {
    const load = async (): Promise<Person | null> => {
      const [[column, value]] = Object.entries(where) as [[string, string]];
      const sql = Prisma.sql`SELECT * FROM Person WHERE ${Prisma.raw(column)} = ${value}`;
      return (await this.db.raw.query<Person>(sql))[0] ?? null;
    };
    return "id" in where ? this.cache.get(`person ${where.id}`, load) : load();
  }

  /** In plain SQL, since there can be thousands. */
  list(ids?: string[]): Promise<Person[]> {
    const where = ids ? Prisma.sql`WHERE id IN ${listInSql(ids)}` : Prisma.empty;
    return this.db.raw.query<Person>(Prisma.sql`SELECT * FROM Person ${where} ORDER BY username`);
  }

  async hasAdmin(): Promise<boolean> {
    return (await this.db.person.count({ where: ACTIVE_ADMIN })) > 0;
  }

  /** Refuses a change that would leave no admin or, with `idPrefix`, none whose `oidcId` has it. */
  update(
    { id, role, disabled, oidcId }: Person,
    change: PersonChange,
    signOut: boolean,
    idPrefix?: string,
  ): Promise<Person> {
    return this.db
      .$transaction(async (tx) => {
        const data = { ...change, ...(signOut && NO_RESET) };
        const person = await tx.person.update({ where: { id }, data });
        if (change.disabled) await tx.reminder.deleteMany({ where: { personId: id } });
        if (signOut) await tx.signIn.deleteMany({ where: { personId: id } });
        if (
          role === "admin" &&
          !disabled &&
          (await tx.person.count({ where: ACTIVE_ADMIN })) === 0
        ) {
          throw new GatewayError(
            "conflict",
            phrase("This is the last admin. Make someone else admin first."),
          );
        }
        const linked = { ...ACTIVE_ADMIN, oidcId: { startsWith: idPrefix } };
        const wasLinked = role === "admin" && !disabled && idPrefix && oidcId?.startsWith(idPrefix);
        if (wasLinked && (await tx.person.count({ where: linked })) === 0) {
          throw new GatewayError(
            "conflict",
            phrase(
              "This is the last admin who can sign in while passwords are off. Have another link their account first.",
            ),
          );
        }
        return toPerson(person);
      })
      .finally(() => this.cache.clear());
  }

  async set(id: string, data: Details): Promise<void> {
    await this.db.person.updateMany({ where: { id }, data });
    this.cache.clear();
  }

  /** Their tokens, sign-ins, folders, reminders and chat identities go with them. */
  async remove(id: string): Promise<void> {
    await this.db.person.deleteMany({ where: { id } });
    this.cache.clear();
  }

  async createToken(token: Token): Promise<void> {
    await this.db.token.create({ data: token });
  }

  async findToken(
    where: { id: string } | { hash: string },
  ): Promise<(Token & { person: Person }) | null> {
    const token = await this.cache.get(`token ${JSON.stringify(where)}`, async () => {
      const row = await this.db.token.findFirst({ where });
      return row && fromRow<Token>(row);
    });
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
    this.cache.clear();
  }
}
