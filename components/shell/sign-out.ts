import { alertOtherWindows } from "../lib/api";
import { clearPage, pageSignIn } from "../lib/page-sign-in";

/** As long as a sign-in can last. */
const MAX_AGE_SECONDS = 30 * 24 * 60 * 60;

// A script cannot remove the sign-in cookie, and the gateway may be down. So signing out sets this
// second cookie, and the gateway ends the sign-in that it names at the browser's next request.
const signedOutCookie = (): string => `tacet.signed-out=${pageSignIn()}`;

/** Whether any window of this browser has signed this page's sign-in out. */
export const hasSignedOut = (): boolean => document.cookie.split("; ").includes(signedOutCookie());

export function signOut(): void {
  document.cookie = `${signedOutCookie()}; path=/; max-age=${MAX_AGE_SECONDS}; samesite=lax`;
  clearPage("signed-out");
  alertOtherWindows(pageSignIn());
}
