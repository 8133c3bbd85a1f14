import { useMutation } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { t } from "../lib/i18n";
import { Button } from "../ui/button";
import { Callout } from "../ui/states";
import { type Departure, describeRefusal, providerUrl } from "./oidc";

export function OidcButton({ name, ...departure }: Departure & { name: string }): ReactNode {
  const code = useSearchParams().get("error");
  const start = useMutation({
    mutationFn: providerUrl,
    onSuccess: (url) => location.assign(url),
  });
  const problem = start.error?.message ?? (code && describeRefusal(code));
  return (
    <>
      <Button
        icon={KeyRound}
        busy={start.isPending}
        onClick={() => start.mutate(departure)}
        className="w-full"
      >
        <span className="truncate">{t("Continue with {name}", { name })}</span>
      </Button>
      {problem && <Callout tone="danger">{problem}</Callout>}
      {code && (
        <Button
          disabled={start.isPending}
          onClick={() => start.mutate({ ...departure, choose: true })}
          className="w-full"
        >
          {t("Choose another account")}
        </Button>
      )}
    </>
  );
}

export function Or(): ReactNode {
  return (
    <p className="flex items-center gap-3 text-xs text-soft before:h-px before:flex-1 before:bg-line after:h-px after:flex-1 after:bg-line">
      {t("or")}
    </p>
  );
}
