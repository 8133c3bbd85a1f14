import { useMutation, useQuery } from "@tanstack/react-query";
import { Mail } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Role } from "@/server/core/actor";
import { LIVE, type Outputs, queryClient, trpc } from "../lib/api";
import { formatTime } from "../lib/format";
import { rich, t } from "../lib/i18n";
import { Badge } from "../ui/badge";
import { ConfirmButton, FormDialog } from "../ui/dialog";
import { Field, Input, Radios, Select } from "../ui/field";
import { List, ListItem } from "../ui/list";
import { Section } from "../ui/page";
import { SecretDialog } from "../ui/secret-dialog";
import { Loaded } from "../ui/states";
import { RelativeTime } from "../ui/time";
import { PersonName } from "./person-name";
import { ROLES, roleWord } from "./roles";

const onSettled = (): Promise<void> =>
  queryClient.invalidateQueries(trpc.invitations.list.queryFilter());

export function InviteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [role, setRole] = useState<Role>("member");
  const create = useMutation(trpc.invitations.create.mutationOptions({ onSettled }));
  if (create.data) {
    const { url, path, expiresAt } = create.data;
    return (
      <SecretDialog
        title={t("Send them this link")}
        description={t("It works once, until {time}, and is not shown again.", {
          time: formatTime(expiresAt),
        })}
        label={t("Invitation link")}
        value={url ?? location.origin + path}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      title={t("Invite someone")}
      description={t("You get a link to pass on. They choose their own username and password.")}
      action={t("Create link")}
      state={create}
      onClose={onClose}
      onSubmit={(field) =>
        create.mutate({ role, note: field("note"), days: Number(field("days")) })
      }
    >
      <div className="grid grid-cols-[1fr_7rem] gap-3">
        <Field label={t("For (optional)")}>
          <Input
            name="note"
            maxLength={100}
            autoComplete="off"
            placeholder={t("Only admins see this")}
          />
        </Field>
        <Field label={t("Expires in")}>
          <Select name="days" defaultValue={7}>
            {[1, 7, 30].map((days) => (
              <option key={days} value={days}>
                {t("{days, plural, one {# day} other {# days}}", { days })}
              </option>
            ))}
          </Select>
        </Field>
      </div>
      <Radios label={t("Role")} options={ROLES} value={role} onChange={setRole} />
    </FormDialog>
  );
}

type Invitation = Outputs["invitations"]["list"][number];

function Revoke({ id, note, expired }: Pick<Invitation, "id" | "note" | "expired">): ReactNode {
  const revoke = useMutation(trpc.invitations.revoke.mutationOptions({ onSettled }));
  return (
    <ConfirmButton
      title={
        note
          ? t("{expired, select, true {Remove} other {Revoke}} the invitation for {note}?", {
              expired,
              note,
            })
          : t("{expired, select, true {Remove} other {Revoke}} this invitation?", { expired })
      }
      description={t("Nobody will be able to join with its link.")}
      action={expired ? t("Remove") : t("Revoke")}
      state={revoke}
      onSubmit={() => revoke.mutate({ id })}
    />
  );
}

export function Invitations(): ReactNode {
  const list = useQuery(trpc.invitations.list.queryOptions(undefined, LIVE));
  if (list.isPending || list.data?.length === 0) return null;
  return (
    <Section title={t("Open invitations")}>
      <Loaded query={list}>
        {(invitations) => (
          <List label={t("Open invitations")}>
            {invitations.map(({ id, note, role, invitedBy, expiresAt, expired }) => (
              <ListItem
                key={id}
                lead={<Mail />}
                title={
                  <>
                    {note ?? t("Anyone with the link")} <Badge>{roleWord(role)}</Badge>
                    {expired && <Badge tone="warning">{t("Expired")}</Badge>}
                  </>
                }
                actions={<Revoke id={id} note={note} expired={expired} />}
              >
                {rich("From {person} · {expired, select, true {expired} other {expires}} {time}", {
                  person: <PersonName username={invitedBy} />,
                  expired,
                  time: <RelativeTime time={expiresAt} />,
                })}
              </ListItem>
            ))}
          </List>
        )}
      </Loaded>
    </Section>
  );
}
