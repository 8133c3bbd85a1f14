import { useQuery } from "@tanstack/react-query";
import { MessageSquare, User } from "lucide-react";
import Link from "next/link";
import { type ReactNode, useState } from "react";
import { type Outputs, client, trpc } from "../lib/api";
import { formatTime } from "../lib/format";
import { rich, t } from "../lib/i18n";
import { reviewPath, titleOf } from "../lib/sessions";
import { useChange } from "../lib/use-change";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { List, ListItem } from "../ui/list";
import { Card, Section } from "../ui/page";
import { Loaded } from "../ui/states";

type Hold = Outputs["holds"]["list"][number];

const nameOf = ({ session, username }: Hold): string =>
  session ? `“${titleOf(session)}”` : (username ?? "");

function Release({ hold, onClose }: { hold: Hold; onClose: () => void }): ReactNode {
  const change = useChange(t("Hold released."), onClose);
  return (
    <FormDialog
      danger
      title={t("Release the hold on {hold}?", { hold: nameOf(hold) })}
      description={t("Whatever it kept past its time, in the bin too, is removed within the hour.")}
      action={t("Release")}
      state={change}
      onClose={onClose}
      onSubmit={() => change.mutate(() => client.holds.release.mutate({ id: hold.id }))}
    />
  );
}

function Subject({ session, username }: Hold): ReactNode {
  if (!session) return username;
  return (
    <>
      {session.inBin ? (
        titleOf(session)
      ) : (
        <Link href={reviewPath(session.key)} prefetch={false} className="hover:underline">
          {titleOf(session)}
        </Link>
      )}
      {session.owner && (
        <span className="font-normal text-soft">{t("of {owner}", { owner: session.owner })}</span>
      )}
      {session.inBin && <Badge>{t("In the bin")}</Badge>}
    </>
  );
}

export function Holds(): ReactNode {
  const holds = useQuery(trpc.holds.list.queryOptions(undefined, { staleTime: 0 }));
  const [releasing, setReleasing] = useState<Hold>();
  return (
    <Section
      title={t("Holds")}
      description={t("A hold stops forgetting, deleting for good, retention, cleanup and erasure.")}
    >
      <Loaded query={holds}>
        {(rows) =>
          rows.length === 0 ? (
            <Card className="text-sm text-soft">
              {rich(
                "Nothing is on hold. Place one from a thread's menu, or from a person's under <link>People</link>.",
                {
                  link: (text) => (
                    <Link href="/admin/people" prefetch={false} className="underline">
                      {text}
                    </Link>
                  ),
                },
              )}
            </Card>
          ) : (
            <List label={t("Holds")}>
              {rows.map((hold) => (
                <ListItem
                  key={hold.id}
                  lead={hold.session ? <MessageSquare /> : <User />}
                  title={<Subject {...hold} />}
                  actions={
                    <Button size="sm" onClick={() => setReleasing(hold)}>
                      {t("Release")}
                    </Button>
                  }
                >
                  {hold.reason} · {hold.placedBy}, {formatTime(hold.placedAt)}
                </ListItem>
              ))}
            </List>
          )
        }
      </Loaded>
      {releasing && <Release hold={releasing} onClose={() => setReleasing(undefined)} />}
    </Section>
  );
}
