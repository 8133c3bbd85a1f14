"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { roleWord } from "../people/roles";
import { useMe } from "../shell/me";
import { authStateOptions } from "../shell/use-auth-state";
import { Page } from "../ui/page";
import { Loaded } from "../ui/states";
import { DisplayName } from "./display-name";
import { Identities } from "./identities";
import { Language } from "./language";
import { Password } from "./password";
import { SignIns } from "./sign-ins";
import { SingleSignOn } from "./single-sign-on";
import { TwoStep } from "./two-step";

export function Account(): ReactNode {
  const { username, role } = useMe();
  const profile = useQuery(trpc.auth.profile.queryOptions());
  // The shell keeps this current.
  const { data: state } = useQuery({ ...authStateOptions, enabled: false });
  return (
    <Page
      title={t("Account")}
      description={
        profile.data?.signsInBy === "oidc"
          ? t("Signed in as {username} ({role}), by single sign-on.", {
              username,
              role: roleWord(role),
            })
          : t("Signed in as {username} ({role}).", { username, role: roleWord(role) })
      }
    >
      <Loaded query={profile}>
        {({ displayName, signsInBy, linked }) => {
          const usesPassword = signsInBy === "password" && !!state?.passwords;
          return (
            <>
              <DisplayName saved={displayName} />
              {state?.oidc && signsInBy === "password" && (
                <SingleSignOn name={state.oidc} linked={linked} mayUnlink={usesPassword} />
              )}
              {usesPassword && <Password />}
              {usesPassword && <TwoStep />}
            </>
          );
        }}
      </Loaded>
      <Language />
      <SignIns />
      <Identities />
    </Page>
  );
}
