import { type UseQueryResult, queryOptions, useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { restoreDrafts } from "../composer/draft";
import { type Outputs, alertOtherWindows, client, codeOf, queryClient, trpc } from "../lib/api";
import { type Ending, bindPage, clearPage, tabHadSignIn } from "../lib/page-sign-in";
import { hasSignedOut } from "./sign-out";

type AuthState = Outputs["auth"]["state"];

/** A hidden tab holds no stream, so this is how it learns of a sign-in ended on another device. */
const RECHECK_MS = 30_000;

function end(why: Ending): null {
  clearPage(hasSignedOut() ? "signed-out" : why);
  alertOtherWindows();
  return null;
}

async function checkSignIn(): Promise<AuthState | null> {
  if (hasSignedOut()) return end("signed-out");
  try {
    const state = await client.auth.state.query();
    if (!state.me?.signInId) return end(tabHadSignIn() ? "ended" : "none");
    bindPage(state.me.signInId, state.me.personId);
    restoreDrafts();
    return state;
  } catch (error) {
    if (codeOf(error) === "UNAUTHORIZED") return end("replaced");
    throw error;
  }
}

const queryKey: unknown[] = trpc.auth.state.queryKey();

/** The one way to read this query in the shell: a reader's `queryFn` replaces that of the others. */
export const authStateOptions = queryOptions({ queryKey, queryFn: checkSignIn });

/** Who is signed in, kept current. It clears the page once its sign-in is over. */
export function useAuthState(): UseQueryResult<AuthState | null> {
  const state = useQuery({
    ...authStateOptions,
    refetchInterval: RECHECK_MS,
    refetchIntervalInBackground: true,
    refetchOnWindowFocus: "always",
  });

  // What was loaded under an earlier role may no longer be this person's to see.
  const scope = state.data?.me?.scope;
  const loadedWith = useRef(scope);
  useEffect(() => {
    if (loadedWith.current && loadedWith.current !== scope) {
      const own = queryClient.getQueryCache().find(trpc.auth.state.queryFilter());
      void queryClient.resetQueries({ predicate: (query) => query !== own });
    }
    loadedWith.current = scope;
  }, [scope]);

  return state;
}
