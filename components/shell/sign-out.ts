let isLeaving = false;

/**
 * Loads a new page, which also drops all that this one held in memory. A request that was under way
 * at signing out is refused and leads here again, and must not cancel the first navigation.
 */
export function leaveForSignIn(next = "/"): void {
  if (isLeaving) return;
  isLeaving = true;
  sessionStorage.clear();
  location.replace(next === "/" ? "/sign-in" : `/sign-in?next=${encodeURIComponent(next)}`);
}

export async function signOut(): Promise<void> {
  const auth = await import("next-auth/react");
  await auth.signOut({ redirect: false });
  leaveForSignIn();
}
