import { useMutation, useQuery } from "@tanstack/react-query";
import { AppWindow } from "lucide-react";
import type { ReactNode } from "react";
import { type Outputs, queryClient, showError, trpc } from "../lib/api";
import { rich, t } from "../lib/i18n";
import { signOut } from "../shell/sign-out";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { List, ListItem } from "../ui/list";
import { Section } from "../ui/page";
import { Loaded } from "../ui/states";
import { RelativeTime } from "../ui/time";

type Row = Outputs["signIns"]["list"][number];

const REFRESH = {
  onSettled: (): Promise<void> => queryClient.invalidateQueries(trpc.signIns.list.queryFilter()),
  onError: showError,
};

function SignIn({ id, browser, current, createdAt, lastUsedAt }: Row): ReactNode {
  const end = useMutation(trpc.signIns.end.mutationOptions(REFRESH));

  return (
    <ListItem
      lead={<AppWindow />}
      title={
        <>
          {browser ?? t("Any browser from before the upgrade")}
          {current && <Badge tone="accent">{t("This browser")}</Badge>}
        </>
      }
      actions={
        <Button
          size="sm"
          busy={end.isPending}
          onClick={() => (current ? signOut() : end.mutate({ id }))}
        >
          {t("Sign out")}
        </Button>
      }
    >
      {rich("{isKnown, select, true {Signed in} other {Upgraded}} {time}", {
        isKnown: !!browser,
        time: <RelativeTime time={createdAt} />,
      })}
      {!current && (browser || lastUsedAt > createdAt) && (
        <>
          {" · "}
          {rich("Last used {time}", { time: <RelativeTime time={lastUsedAt} /> })}
        </>
      )}
    </ListItem>
  );
}

export function SignIns(): ReactNode {
  const list = useQuery(trpc.signIns.list.queryOptions(undefined, { staleTime: 0 }));
  const endOthers = useMutation(trpc.signIns.endOthers.mutationOptions(REFRESH));
  return (
    <Section
      title={t("Sign-ins")}
      description={t("The browsers in which you are signed in. Each sign-in lasts 30 days.")}
      actions={
        list.data?.some(({ current }) => !current) && (
          <Button busy={endOthers.isPending} onClick={() => endOthers.mutate()}>
            {t("Sign out all others")}
          </Button>
        )
      }
    >
      <Loaded query={list}>
        {(signIns) => (
          <List label={t("Sign-ins")}>
            {signIns.map((signIn) => (
              <SignIn key={signIn.id} {...signIn} />
            ))}
          </List>
        )}
      </Loaded>
    </Section>
  );
}
