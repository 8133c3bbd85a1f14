import type { NextAuthOptions, User } from "next-auth";
import type { OAuthConfig } from "next-auth/providers/oauth";
import type { OidcConfig } from "../config/gateway";
import { explain } from "../core/errors";
import type { Gateway } from "../gateway";
import { type Claims, type OidcRefusal, signInWithOidc } from "../people/oidc";
import type { Person } from "../store/people";

/** Set by the server on every request that goes on to Next.js, whatever the client sent. */
export const ADDRESS_HEADER = "x-tacet-address";

type SignedIn = User & { signInVersion?: number; refusal?: OidcRefusal };

const toUser = ({ id, username, signInVersion }: Person): SignedIn => ({
  id,
  name: username,
  signInVersion,
});

const oidcProvider = (gateway: Gateway, oidc: OidcConfig): OAuthConfig<Claims> => ({
  id: "oidc",
  type: "oauth",
  name: oidc.name,
  wellKnown: `${oidc.issuer}/.well-known/openid-configuration`,
  clientId: oidc.clientId,
  clientSecret: oidc.clientSecret,
  authorization: { params: { scope: "openid email" } },
  checks: ["pkce", "state", "nonce"],
  idToken: true,
  userinfo: {
    // A provider may leave the address out of the ID token.
    request({ client, tokens }) {
      const set = tokens as Exclude<Parameters<typeof client.userinfo>[0], string>;
      return "email_verified" in set.claims() ? set.claims() : client.userinfo(set);
    },
  },
  async profile(claims): Promise<SignedIn> {
    const outcome = await signInWithOidc(gateway, claims);
    return typeof outcome === "string" ? { id: claims.sub, refusal: outcome } : toUser(outcome);
  },
});

export function authOptions(gateway: Gateway): NextAuthOptions {
  const { signIn, secrets, log } = gateway;
  const { oidc } = gateway.config().gateway.auth;
  return {
    secret: secrets.signIn,
    session: { strategy: "jwt" },
    pages: { signIn: "/sign-in", error: "/sign-in" },
    providers: [
      {
        id: "credentials",
        type: "credentials",
        name: "Password",
        credentials: { username: {}, password: { type: "password" } },
        async authorize(given, { headers }): Promise<SignedIn> {
          const { username = "", password = "" } = given ?? {};
          const person = await signIn
            .withPassword(String(username), String(password), String(headers?.[ADDRESS_HEADER]))
            // next-auth hands the message to the sign-in page.
            .catch((error: unknown) => Promise.reject(new Error(explain(error))));
          return toUser(person);
        },
      },
      ...(oidc ? [oidcProvider(gateway, oidc)] : []),
    ],
    callbacks: {
      signIn({ user }) {
        const { refusal } = user as SignedIn;
        return refusal ? `/sign-in?error=${refusal}` : true;
      },
      jwt: ({ token, user }) =>
        user ? { ...token, signInVersion: (user as SignedIn).signInVersion } : token,
    },
    // Its own logger prints whole requests.
    logger: {
      error: (code) => log.warn({ code }, "sign-in failed"),
      warn: (code) => log.debug({ code }, "sign-in warning"),
      debug: () => {},
    },
  };
}
