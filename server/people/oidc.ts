import get from "es-toolkit/compat/get";
import type { GetConfig } from "../config/schema";
import type { Person } from "../store/people";
import type { Tables } from "../store/stores";
import type { Audit } from "./audit";
import type { Groups } from "./groups";
import { type People, foldUsername, isUsername } from "./people";

export interface Claims {
  sub: string;
  email?: unknown;
  email_verified?: unknown;
}

/** It travels in the sign-in page's address, so it is a code and not a sentence. */
export type OidcRefusal = "unverified" | "domain" | "address" | "taken" | "disabled";

interface Dependencies {
  config: GetConfig;
  tables: Tables<"people">;
  people: People;
  groups: Groups;
  audit: Audit;
}

/** Signs in the person whom the identity provider vouches for, and makes their account if need be. */
export async function signInWithOidc(
  { config, tables, people, groups, audit }: Dependencies,
  claims: Claims,
): Promise<Person | OidcRefusal> {
  const { oidc } = config().gateway.auth;
  // Amazon Cognito sends the flag as a string.
  const isVerified = claims.email_verified === true || claims.email_verified === "true";
  if (!oidc || typeof claims.email !== "string" || !isVerified) return "unverified";
  const username = foldUsername(claims.email);
  const domain = /@([^@]+)$/.exec(username)?.[1];
  if (!domain || !isUsername(username)) return "address";
  if (oidc.allowedDomains && !oidc.allowedDomains.includes(domain)) return "domain";

  // An address can pass to someone else, so only the subject finds an account.
  const oidcId = `${oidc.issuer} ${claims.sub}`;
  let person = await tables.people.find({ oidcId });
  if (!person && (await tables.people.find({ username }))) return "taken";
  person ??= await people.create({ name: "(OIDC)" }, { username, role: oidc.role, oidcId });
  if (person.disabled) return "disabled";
  // Providers leave the claim out for someone who is in no group.
  await groups.followClaim(person, oidc.groupsClaim && get(claims, oidc.groupsClaim));
  await audit.record({ name: person.username }, "sign-in.oidc", null);
  return person;
}
