import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ProviderForm } from "@/server/admin/sign-in/edits";
import type { TestResult } from "@/server/admin/sign-in/setup";
import { REFUSALS, providerUrl } from "../auth/oidc";
import { client } from "../lib/api";
import { t } from "../lib/i18n";
import { ROLE_NAMES } from "../people/roles";
import { Callout } from "../ui/states";

interface Test {
  start: (form: ProviderForm) => void;
  reset: () => void;
  isStarting: boolean;
  error: Error | null;
  /** Null while the provider has not answered, and undefined before a test. */
  result?: TestResult | null;
}

/** Signs in at the provider in a window of its own, so that the form stays as it is typed. */
export function useTest(): Test {
  const begin = useMutation({
    gcTime: 0,
    async mutationFn({ form, popup }: { form: ProviderForm; popup: Window | null }) {
      if (!popup)
        throw new Error(t("The browser blocked the test's window. Allow it and try again."));
      await client.signInSetup.beginTest.mutate(form);
      try {
        popup.location = (await providerUrl({ next: "/", purpose: "test", choose: true })).href;
        popup.opener = null;
      } catch (error) {
        popup.close();
        // The gateway knows why it could not reach the provider.
        if (!(await client.signInSetup.testResult.query())) throw error;
      }
    },
    onError: (_, { popup }) => popup?.close(),
  });
  const result = useQuery({
    queryKey: ["sign-in-test", begin.submittedAt],
    queryFn: () => client.signInSetup.testResult.query(),
    enabled: begin.isSuccess,
    staleTime: Infinity,
    refetchInterval: ({ state }) => !state.data && 1000,
    refetchIntervalInBackground: true,
  });
  return {
    start: (form) =>
      begin.mutate({ form, popup: open("", "_blank", "popup,width=520,height=700") }),
    reset: begin.reset,
    isStarting: begin.isPending,
    error: begin.error ?? result.error,
    result: begin.isSuccess ? (result.data ?? null) : undefined,
  };
}

export function Outcome({ result }: { result: TestResult | null }): ReactNode {
  if (!result)
    return <Callout>{t("Sign in at the provider, in the window that has opened.")}</Callout>;
  if (result.outcome === "failed") {
    return (
      <Callout tone="danger">{t("The sign-in failed: {cause}", { cause: result.cause })}</Callout>
    );
  }
  const claims = (
    <p className="mt-1 text-soft">
      {t("Claims received: {claims}", { claims: result.claims.join(", ") })}
    </p>
  );
  if (result.outcome === "refused") {
    return (
      <Callout tone="warning">
        <p>{t("The provider answered, and Tacet would refuse this person with these words.")}</p>
        <p className="mt-1">“{REFUSALS[result.refusal]}”</p>
        {claims}
      </Callout>
    );
  }
  const { address, account, role, groups } = result;
  return (
    <Callout tone="success">
      <p>
        {account
          ? t("It works. {address} would sign in to the account {account}.", { address, account })
          : t("It works. {address} would get a new account.", { address })}
      </p>
      <p className="mt-1">{t("Role: {label}", { label: ROLE_NAMES[role] })}</p>
      {groups.length > 0 && <p>{t("Groups: {groups}", { groups: groups.join(", ") })}</p>}
      {claims}
    </Callout>
  );
}
