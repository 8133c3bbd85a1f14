import has from "es-toolkit/compat/has";
import type { NextAuthOptions, User } from "next-auth";
import type { OAuthConfig } from "next-auth/providers/oauth";
import type { OidcConfig } from "../config/gateway";
import { explain } from "../core/errors";
import type { Gateway } from "../gateway";
import { type Claims, type OidcRefusal, signInWithOidc } from "../people/oidc";
import { SIGN_IN_MS } from "../people/sign-ins";
import type { Person } from "../store/people";
import type { Browser } from "./handle";
import { readSignIn } from "./sign-in-cookie";

/** Set by the server on every request that goes on to Next.js, whatever the client sent. */
export const ADDRESS_HEADER = "x-tacet-address";

type SignedIn = User & { signInId?: string; refusal?: OidcRefusal };

async function beginSignIn(gateway: Gateway, browser: Browser, person: Person): Promise<SignedIn> {
  const previous = await readSignIn(gateway, browser.cookie);
  const signInId = await gateway.signIns.begin(person, browser.name, previous);
  return { id: person.id, name: person.username, signInId };
}

const oidcProvider = (
  gateway: Gateway,
  browser: Browser,
  oidc: OidcConfig,
): OAuthConfig<Claims> => ({
  id: "oidc",
  type: "oauth",
  name: oidc.name,
  wellKnown: `${oidc.issuer}/.well-known/openid-configuration`,
  clientId: oidc.clientId,
  clientSecret: oidc.clientSecret,
  authorization: { params: { scope: ["openid", "email", ...oidc.scopes].join(" ") } },
  checks: ["pkce", "state", "nonce"],
  idToken: true,
  userinfo: {
    // A provider may leave the address or the groups out of the ID token.
    async request({ client, tokens }) {
      const set = tokens as Exclude<Parameters<typeof client.userinfo>[0], string>;
      const claims = set.claims();
      const isComplete = has(claims, "email_verified") && has(claims, oidc.groupsClaim ?? "sub");
      return isComplete ? claims : { ...claims, ...(await client.userinfo(set)) };
    },
  },
  async profile(claims): Promise<SignedIn> {
    const outcome = await signInWithOidc(gateway, claims);
    if (typeof outcome === "string") return { id: claims.sub, refusal: outcome };
    return beginSignIn(gateway, browser, outcome);
  },
});

export function authOptions(gateway: Gateway, browser: Browser): NextAuthOptions {
  const { credentials, signIns, secrets, log } = gateway;
  const { oidc } = gateway.config().gateway.auth;
  return {
    secret: secrets.signIn,
    session: { strategy: "jwt", maxAge: SIGN_IN_MS / 1000 },
    pages: { signIn: "/sign-in", error: "/sign-in" },
    providers: [
      {
        id: "credentials",
        type: "credentials",
        name: "Password",
        credentials: { username: {}, password: { type: "password" } },
        authorize(given, { headers }): Promise<SignedIn> {
          const { username = "", password = "" } = given ?? {};
          return (
            credentials
              .withPassword(String(username), String(password), String(headers?.[ADDRESS_HEADER]))
              .then((person) => beginSignIn(gateway, browser, person))
              // next-auth hands the message to the sign-in page.
              .catch((error: unknown) => Promise.reject(new Error(explain(error))))
          );
        },
      },
      ...(oidc ? [oidcProvider(gateway, browser, oidc)] : []),
    ],
    callbacks: {
      signIn({ user }) {
        const { refusal } = user as SignedIn;
        return refusal ? `/sign-in?error=${refusal}` : true;
      },
      async jwt({ token, user }) {
        if (user) return { ...token, signInId: (user as SignedIn).signInId };
        if (await readSignIn(gateway, browser.cookie)) return token;
        // next-auth then removes the cookie, where it would otherwise renew it.
        throw new Error("The sign-in has ended.");
      },
    },
    events: {
      async signOut() {
        const current = await readSignIn(gateway, browser.cookie);
        if (current) await signIns.signOut(current);
      },
    },
    // Its own logger prints whole requests.
    logger: {
      error: (code) =>
        log[code === "JWT_SESSION_ERROR" ? "debug" : "warn"]({ code }, "sign-in failed"),
      warn: (code) => log.debug({ code }, "sign-in warning"),
      debug: () => {},
    },
  };
}
