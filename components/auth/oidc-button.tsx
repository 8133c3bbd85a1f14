import { useMutation } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import type { ReactNode } from "react";
import type { OidcRefusal } from "@/server/people/oidc";
import { Button } from "../ui/button";
import { Callout } from "../ui/states";
import { requestSignIn } from "./request-sign-in";

const REFUSALS: Record<OidcRefusal, string> = {
  unverified:
    "Your identity provider has not verified your email address. Verify it there and try again.",
  domain: "Your email address is not in a domain that may sign in here. Use your work account.",
  address: "Your email address cannot be a username here. Ask an admin for an invitation.",
  taken:
    "Another account has your email address as its username. Sign in with its password, or ask an admin.",
  disabled: "This account is disabled. Ask an admin.",
};

const explain = (code: string): string =>
  Object.hasOwn(REFUSALS, code)
    ? REFUSALS[code as OidcRefusal]
    : "Single sign-on did not finish. Try again, or ask an admin to check gateway.auth.oidc.";

interface Props {
  name: string;
  /** The path to come back to. */
  next: string;
  /** The code with which an earlier attempt came back. */
  error?: string;
}

export function OidcButton({ name, next, error }: Props): ReactNode {
  const start = useMutation({
    mutationFn: () => requestSignIn("signin/oidc", { callbackUrl: next }),
    onSuccess: (url) => location.assign(url),
  });
  const problem = start.error?.message ?? (error && explain(error));
  return (
    <>
      <Button
        icon={KeyRound}
        busy={start.isPending}
        onClick={() => start.mutate()}
        className="w-full"
      >
        <span className="truncate">Continue with {name}</span>
      </Button>
      {problem && <Callout tone="danger">{problem}</Callout>}
      <p className="flex items-center gap-3 text-xs text-soft before:h-px before:flex-1 before:bg-line after:h-px after:flex-1 after:bg-line">
        or
      </p>
    </>
  );
}
