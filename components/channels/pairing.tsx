import { useMutation, useQuery } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import { LIVE, type Outputs, trpc } from "../lib/api";
import { rich, t } from "../lib/i18n";
import { Avatar, Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { ConfirmButton } from "../ui/dialog";
import { List, ListItem } from "../ui/list";
import { Card, Section } from "../ui/page";
import { Loaded } from "../ui/states";
import { RelativeTime } from "../ui/time";
import { ApprovalDialog, announce } from "./approval";
import { REFRESH } from "./refresh";

interface RequestProps {
  request: Outputs["pairing"]["list"][number];
  dmScope: Outputs["pairing"]["dmScope"];
}

function Request({ request, dmScope }: RequestProps): ReactNode {
  const { code, name, peerId, identity, expiresAt } = request;
  const [isAsking, setAsking] = useState(false);
  const approve = useMutation(
    trpc.pairing.approve.mutationOptions({ ...REFRESH, onSuccess: announce }),
  );
  const reject = useMutation(trpc.pairing.reject.mutationOptions(REFRESH));
  return (
    <ListItem
      title={
        <>
          {name ?? peerId} <Badge>{code}</Badge>
        </>
      }
    >
      {identity} · {rich("expires {time}", { time: <RelativeTime time={expiresAt} /> })}
      <div className="mt-2.5 flex gap-1">
        <Button
          size="sm"
          icon={Check}
          className="text-ink"
          busy={approve.isPending}
          onClick={() => (dmScope.isSet ? approve.mutate({ code }) : setAsking(true))}
        >
          {t("Approve")}
        </Button>
        <Button
          size="sm"
          variant="ghost"
          busy={reject.isPending}
          onClick={() => reject.mutate({ code })}
        >
          {t("Reject")}
        </Button>
      </div>
      {isAsking && (
        <ApprovalDialog
          request={request}
          inHome={dmScope.inHome}
          onClose={() => setAsking(false)}
        />
      )}
    </ListItem>
  );
}

export function PairingRequests(): ReactNode {
  const requests = useQuery(trpc.pairing.list.queryOptions(undefined, LIVE));
  const dmScope = useQuery(trpc.pairing.dmScope.queryOptions(undefined, LIVE));
  return (
    <Section
      title={t("Pairing requests")}
      description={t(
        "Anyone can choose any name. Approve a request once the person has told you its code.",
      )}
    >
      <Loaded query={requests}>
        {(list) =>
          list.length === 0 ? (
            <Card className="text-sm text-soft">{t("Nobody is waiting to be let in.")}</Card>
          ) : (
            <Loaded query={dmScope}>
              {(scope) => (
                <List label={t("Pairing requests")}>
                  {list.map((request) => (
                    <Request key={request.code} request={request} dmScope={scope} />
                  ))}
                </List>
              )}
            </Loaded>
          )
        }
      </Loaded>
    </Section>
  );
}

function Sender({ sender }: { sender: Outputs["pairing"]["senders"][number] }): ReactNode {
  const { identity, username, pairedAt } = sender;
  const name = sender.name ?? sender.peerId;
  const unlink = useMutation(trpc.pairing.unlink.mutationOptions({ onSettled: REFRESH.onSettled }));
  return (
    <ListItem
      lead={<Avatar name={name} />}
      title={
        <>
          {name}{" "}
          {username && <Badge tone="accent">{t("Linked to {username}", { username })}</Badge>}
        </>
      }
      actions={
        <ConfirmButton
          button={{ size: "sm", variant: "ghost" }}
          title={t("Revoke {name}?", { name })}
          description={t("They become a stranger to the bot again. Their conversations stay.")}
          action={t("Revoke")}
          state={unlink}
          onSubmit={() => unlink.mutate({ identity })}
        />
      }
    >
      {identity} · {rich("paired {time}", { time: <RelativeTime time={pairedAt} /> })}
    </ListItem>
  );
}

export function PairedSenders(): ReactNode {
  const { data = [] } = useQuery(trpc.pairing.senders.queryOptions());
  if (data.length === 0) return null;
  return (
    <Section title={t("Paired senders")}>
      <List label={t("Paired senders")}>
        {data.map((sender) => (
          <Sender key={sender.identity} sender={sender} />
        ))}
      </List>
    </Section>
  );
}
