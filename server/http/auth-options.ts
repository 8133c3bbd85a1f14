import type { NextAuthOptions, User } from "next-auth";
import { explain } from "../core/errors";
import type { Gateway } from "../gateway";

/** Set by the server on every request that goes on to Next.js, whatever the client sent. */
export const ADDRESS_HEADER = "x-tacet-address";

type SignedIn = User & { signInVersion: number };

export function authOptions({ signIn, secrets, log }: Gateway): NextAuthOptions {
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
          return { id: person.id, name: person.username, signInVersion: person.signInVersion };
        },
      },
    ],
    callbacks: {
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
