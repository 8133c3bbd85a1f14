import { isEqual } from "es-toolkit";
import { requireOpenReview } from "../../access/review";
import type { Edit } from "../../config/edit";
import type { ConfigFile } from "../../config/file";
import type { AuthConfig, OidcConfig } from "../../config/gateway";
import type { Actor, Role } from "../../core/actor";
import type { Clock } from "../../core/clock";
import { GatewayError } from "../../core/errors";
import { thenRest } from "../../core/pace";
import { phrase, verbatim } from "../../core/phrase";
import type { Audit } from "../../people/audit";
import type { SingleSignOn } from "../../people/oidc";
import { type Claims, type OidcRefusal, identify } from "../../people/oidc-claims";
import { isLinkedTo } from "../../people/oidc-id";
import { Pending } from "../../people/pending";
import type { SignIns } from "../../people/sign-ins";
import { requiresTwoStep } from "../../people/two-step";
import type { Person } from "../../store/people";
import type { Tables } from "../../store/stores";
import {
  OIDC_PATH,
  type ProviderFields,
  type ProviderForm,
  providerEdits,
  providerFields,
} from "./edits";

export type Policy = Pick<AuthConfig, "passwords" | "twoStep">;

export interface SignInSettings extends Policy {
  hasProvider: boolean;
  provider: ProviderFields;
  /** The people whom switching passwords off would keep out. */
  unlinked: string[];
}

/** What a sign-in would have come to. `claims` are the names of those that the provider sent. */
export type TestResult =
  | { outcome: "failed"; cause: string }
  | { outcome: "refused"; refusal: OidcRefusal; claims: string[] }
  | {
      outcome: "passed";
      address: string;
      /** Null if one would be made. */
      account: string | null;
      role: Role;
      groups: string[];
      claims: string[];
    };

export interface ProviderTest {
  oidc: OidcConfig;
  result: TestResult | null;
}

interface Dependencies {
  configFile: ConfigFile;
  clock: Clock;
  tables: Tables<"people">;
  audit: Audit;
  signIns: SignIns;
  singleSignOn: SingleSignOn;
}

/** Whoever controls these can vouch for an account's owner, and so read as them. */
const VOUCHING = ["issuer", "clientId", "emailTrust"];

const keysOf = (edits: Edit[]): string[] => edits.map(({ path }) => String(path.at(-1)));

/** Lets an admin choose how people sign in. The client secret goes in and never comes out. */
export class SignInSetup {
  readonly tests: Pending<ProviderTest>;

  constructor(private readonly deps: Dependencies) {
    this.tests = new Pending(deps.clock);
  }

  async settings(): Promise<SignInSettings> {
    const { configFile } = this.deps;
    const { oidc, passwords, twoStep } = configFile.current().gateway.auth;
    const unlinked = (await this.active()).filter(({ oidcId }) => !isLinkedTo(oidc, oidcId));
    return {
      passwords,
      twoStep,
      hasProvider: !!oidc,
      provider: providerFields(configFile),
      unlinked: unlinked.map(({ username }) => username),
    };
  }

  async saveProvider(actor: Actor, form: ProviderForm): Promise<void> {
    // Parsing a large file is half of the work, and is remembered.
    await thenRest(() => this.deps.configFile.preview(this.plan(actor, form)));
    const people = await this.active();
    const edits = this.plan(actor, form);
    if (edits.length === 0) return;
    this.apply(actor, edits, people);
    await this.deps.audit.record(actor, "config.oidc", keysOf(edits).join(", "));
  }

  /** Accounts stay linked, so that the same issuer finds them again. */
  async removeProvider(actor: Actor): Promise<void> {
    if (!this.deps.configFile.current().gateway.auth.passwords) {
      throw new GatewayError(
        "conflict",
        phrase("Switch passwords on first, or nobody could sign in."),
      );
    }
    this.apply(actor, [{ path: OIDC_PATH, value: undefined }], await this.active());
    await this.deps.audit.record(actor, "config.oidc.remove", null);
  }

  async setPasswords(actor: Actor, on: boolean): Promise<void> {
    const { configFile, audit } = this.deps;
    const edits = [{ path: ["gateway", "auth", "passwords"], value: on }];
    if (on) configFile.edit(edits);
    else this.apply(actor, edits, await this.active());
    await audit.record(actor, "config.passwords", on ? "on" : "off");
  }

  /** Those who now need it, and could only have come in by password, sign in again to set it up. */
  async setTwoStep(actor: Actor, twoStep: Policy["twoStep"]): Promise<void> {
    const { configFile, audit, signIns } = this.deps;
    const auth = { ...configFile.current().gateway.auth, twoStep };
    const lacking = (await this.active()).filter(
      (person) =>
        requiresTwoStep(auth, person) && !person.twoStep && !isLinkedTo(auth.oidc, person.oidcId),
    );
    if (lacking.some(({ id }) => id === actor.personId)) {
      const message = phrase(
        "Set up two-step sign-in for yourself first, under Settings → Account.",
      );
      throw new GatewayError("conflict", message);
    }
    configFile.edit([{ path: ["gateway", "auth", "twoStep"], value: twoStep }]);
    await audit.record(actor, "config.two_step", twoStep);
    for (const person of lacking) await signIns.endAllOf(person);
  }

  /** This browser's next visit to the provider tries the form's settings, and changes nothing. */
  beginTest(actor: Actor, form: ProviderForm): void {
    const { oidc } = this.deps.configFile.preview(this.plan(actor, form)).gateway.auth;
    if (!oidc) throw new GatewayError("bad_request", phrase("issuer: is required"));
    this.tests.set(actor, { oidc, result: null });
  }

  async judge(oidc: OidcConfig, sent: Claims): Promise<TestResult> {
    const { tables, singleSignOn } = this.deps;
    const claims = Object.keys(sent).sort();
    const identity = identify(oidc, sent);
    if (typeof identity === "string") return { outcome: "refused", refusal: identity, claims };
    const person = await tables.people.find({ oidcId: identity.oidcId });
    const refusal = person
      ? person.disabled && "disabled"
      : await singleSignOn.refusalOfNew(oidc, identity);
    if (refusal) return { outcome: "refused", refusal, claims };
    const { address, groups } = identity;
    const role = identity.role ?? person?.role ?? oidc.role;
    return { outcome: "passed", address, account: person?.username ?? null, role, groups, claims };
  }

  private async active(): Promise<Person[]> {
    return (await this.deps.tables.people.list()).filter(({ disabled }) => !disabled);
  }

  private plan(actor: Actor, form: ProviderForm): Edit[] {
    const { configFile } = this.deps;
    // The secret that is kept must be the one for the issuer that the form was compared with.
    configFile.reload();
    if (configFile.problem) throw new GatewayError("conflict", verbatim(configFile.problem));
    const edits = providerEdits(configFile, form);
    if (keysOf(edits).some((key) => VOUCHING.includes(key))) {
      requireOpenReview(
        actor,
        phrase("change the issuer, the client or the trust in addresses, in the file"),
      );
    }
    return edits;
  }

  private apply(actor: Actor, edits: Edit[], people: Person[]): void {
    this.deps.configFile.edit(edits, ({ gateway }) =>
      this.requireWayIn(actor, gateway.auth, people),
    );
  }

  /** Refuses what could leave no admin a way in. The command line always has one. */
  private requireWayIn(actor: Actor, { oidc, passwords }: AuthConfig, people: Person[]): void {
    const byPassword = passwords && people.some((p) => p.role === "admin" && p.passwordHash);
    const { result, oidc: tested } = this.tests.get(actor.signInId) ?? {};
    const byProvider =
      result?.outcome === "passed" &&
      result.account === actor.name &&
      result.role === "admin" &&
      // They may have unlinked since the test.
      people.some(({ id, oidcId }) => id === actor.personId && isLinkedTo(oidc, oidcId)) &&
      isEqual(tested, oidc);
    if (!byPassword && !byProvider && actor.personId !== null) {
      const message = oidc
        ? phrase(
            "This could lock every admin out. Link your own account under Settings → Account, and run a test here that signs you in as an admin.",
          )
        : phrase(
            "No admin has a password, so this would lock them all out. Make a reset link for one first.",
          );
      throw new GatewayError("conflict", message);
    }
  }
}
