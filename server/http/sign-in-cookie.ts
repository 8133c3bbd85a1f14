import { parse as parseCookies } from "cookie";
import type { Gateway } from "../gateway";
import type { SignIn } from "../store/sign-ins";

const COOKIE = "next-auth.session-token";
/** A page sets this to its sign-in's id at signing out, which it can do while the gateway is down. */
const SIGNED_OUT_COOKIE = "tacet.signed-out";

/** A cookie of format version 1 names no row. The upgrade made one for it, under this id. */
const idOf = ({ sub, signInId, signInVersion }: Record<string, unknown>): string =>
  typeof signInId === "string" ? signInId : `${String(sub)}.${String(signInVersion)}`;

/** The sign-in that a `Cookie` header stands for. One that the browser has signed out is ended. */
export async function readSignIn(
  { secrets, signIns }: Gateway,
  header = "",
): Promise<SignIn | null> {
  const cookies = parseCookies(header);
  const token = cookies[`__Secure-${COOKIE}`] ?? cookies[COOKIE];
  if (!token) return null;
  const { decode } = await import("next-auth/jwt");
  const claims = await decode({ token, secret: secrets.signIn }).catch(() => null);
  const signIn = claims && (await signIns.find(idOf(claims)));
  if (!signIn || cookies[SIGNED_OUT_COOKIE] !== signIn.id) return signIn;
  await signIns.signOut(signIn);
  return null;
}
