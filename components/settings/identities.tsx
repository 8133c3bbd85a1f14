import { useMutation, useQuery } from "@tanstack/react-query";
import { Link2, MessageCircle } from "lucide-react";
import { type ReactNode, useState } from "react";
import { queryClient, trpc } from "../lib/api";
import { rich, t } from "../lib/i18n";
import { useMe } from "../shell/me";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { ConfirmButton, FormDialog } from "../ui/dialog";
import { Field, Input } from "../ui/field";
import { List, ListItem } from "../ui/list";
import { Card, Section } from "../ui/page";
import { Loaded } from "../ui/states";
import { RelativeTime } from "../ui/time";

const onSettled = (): Promise<void> =>
  queryClient.invalidateQueries(trpc.pairing.identities.queryFilter());

function LinkDialog({ onClose }: { onClose: () => void }): ReactNode {
  const claim = useMutation(trpc.pairing.claim.mutationOptions({ onSettled, onSuccess: onClose }));
  return (
    <FormDialog
      title={t("Link a chat account")}
      description={t(
        "Send the team's bot a direct message, and it answers with a code. Enter only a code that was sent to you: whoever it was sent to will chat as you.",
      )}
      action={t("Link // verb")}
      state={claim}
      onClose={onClose}
      onSubmit={(field) => claim.mutate({ code: field("code") })}
    >
      <Field label={t("Pairing code")}>
        <Input
          name="code"
          lang="en"
          required
          autoComplete="off"
          spellCheck={false}
          className="font-mono tracking-widest uppercase"
        />
      </Field>
    </FormDialog>
  );
}

function Unlink({ identity, name }: { identity: string; name: string }): ReactNode {
  const unlink = useMutation(trpc.pairing.unlink.mutationOptions({ onSettled }));
  return (
    <ConfirmButton
      title={t("Unlink {name}?", { name })}
      description={t(
        "Its messages will no longer count as yours. Linking it again takes a new code.",
      )}
      action={t("Unlink")}
      state={unlink}
      onSubmit={() => unlink.mutate({ identity })}
    />
  );
}

export function Identities(): ReactNode {
  const { canWrite } = useMe();
  const [linking, setLinking] = useState(false);
  const list = useQuery(trpc.pairing.identities.queryOptions());
  return (
    <Section
      title={t("Linked chat accounts")}
      description={t("Tacet takes direct messages from these accounts as yours.")}
      actions={
        canWrite && (
          <Button icon={Link2} onClick={() => setLinking(true)}>
            {t("Link an account")}
          </Button>
        )
      }
    >
      <Loaded query={list}>
        {(identities) =>
          identities.length > 0 ? (
            <List label={t("Linked chat accounts")}>
              {identities.map(({ identity, channel, name, peerId, pairedAt }) => (
                <ListItem
                  key={identity}
                  lead={<MessageCircle />}
                  title={
                    <>
                      {name ?? peerId} <Badge>{channel}</Badge>
                    </>
                  }
                  actions={canWrite && <Unlink identity={identity} name={name ?? peerId} />}
                >
                  {rich("Linked {time}", { time: <RelativeTime time={pairedAt} /> })}
                </ListItem>
              ))}
            </List>
          ) : (
            <Card className="text-sm text-soft">{t("You have linked no account yet.")}</Card>
          )
        }
      </Loaded>
      {linking && <LinkDialog onClose={() => setLinking(false)} />}
    </Section>
  );
}
