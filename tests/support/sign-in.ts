import { randomUUID } from "node:crypto";
import { encode } from "next-auth/jwt";
import type { Person } from "../../server/store/people";
import type { DurableStore } from "../../server/store/stores";

export const cookieFor = async (token: Record<string, unknown>, secret: string) =>
  `next-auth.session-token=${await encode({ token, secret })}`;

/** A sign-in without the form. It outlasts however far a test moves the clock. */
export async function addSignIn({ signIns }: DurableStore, secret: string, person: Person) {
  const { id: personId, createdAt } = person;
  const times = { createdAt, lastUsedAt: createdAt, expiresAt: Date.parse("2200-01-01") };
  const row = { id: randomUUID(), personId, browser: "A test", ...times };
  await signIns.save(row, person);
  return { row, cookie: await cookieFor({ sub: personId, signInId: row.id }, secret) };
}
