import type { OidcRefusal } from "@/server/people/oidc-claims";
import { t } from "../lib/i18n";
import { requestSignIn } from "./request-sign-in";

export const REFUSALS: Record<OidcRefusal, string> = {
  unverified: t(
    "Your identity provider has not verified your email address. Verify it there, or ask an admin to check how its addresses are trusted.",
  ),
  "no-address": t("Your identity provider sent no email address for this account. Ask an admin."),
  domain: t("Your email address is not in a domain that may sign in here. Use your work account."),
  address: t("Your email address cannot be a username here. Ask an admin for an invitation."),
  taken: t(
    "Another account has your email address as its username. If it is yours, sign in with its password and link it under Settings, or ask an admin for a reset link.",
  ),
  disabled: t("This account is disabled. Ask an admin."),
  linked: t("That identity is already linked to another account here."),
  expired: t("This took too long, or its link no longer works. Start again."),
  "two-step": t(
    "This account has two-step sign-in, which a reset link does not pass. Ask an admin to reset that too.",
  ),
};

const UNFINISHED = t(
  "Single sign-on did not finish. Try again, or ask an admin to test it under Admin → Sign-in.",
);

/** For the `error` with which the browser comes back from the provider. */
export const describeRefusal = (code: string): string =>
  Object.hasOwn(REFUSALS, code) ? REFUSALS[code as OidcRefusal] : UNFINISHED;

export interface Departure {
  /** The path to come back to. */
  next: string;
  /** Left out, it is just to sign in. */
  purpose?: "link" | "test" | `${"join" | "reset"}:${string}`;
  /** Has the provider ask who is there, where it would take whoever is signed in with it. */
  choose?: boolean;
}

const sameMachine = (origin: string): string => origin.replace("//localhost", "//127.0.0.1");

/** Begins a visit to the identity provider, and returns the address to open. */
export async function providerUrl({ next, purpose, choose }: Departure): Promise<URL> {
  const setPurpose = (value: string, seconds: number): void => {
    document.cookie = `tacet.oidc-purpose=${encodeURIComponent(value)}; path=/api/auth; max-age=${seconds}; samesite=lax`;
  };
  setPurpose(purpose ?? "", purpose ? 900 : 0);
  const url = await requestSignIn("signin/oidc", { callbackUrl: next });
  const home = url.searchParams.get("redirect_uri");
  if (!home) throw new Error(UNFINISHED);
  const { origin } = new URL(home);
  if (sameMachine(origin) !== sameMachine(location.origin)) {
    throw new Error(
      t(
        "Single sign-on works at {origin}. Open Tacet there, or ask an admin to set gateway.publicUrl.",
        { origin },
      ),
    );
  }
  // Google documents only `select_account`, which other providers ignore or refuse.
  const prompt = url.hostname === "accounts.google.com" ? "select_account" : "login";
  if (choose) url.searchParams.set("prompt", prompt);
  return url;
}
