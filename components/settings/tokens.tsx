"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Scope } from "@/server/core/actor";
import { type Outputs, queryClient, trpc } from "../lib/api";
import { rich, t } from "../lib/i18n";
import { useMe } from "../shell/me";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { ConfirmButton, FormDialog } from "../ui/dialog";
import { Field, Input, Radios, Select } from "../ui/field";
import { List, ListItem } from "../ui/list";
import { Page } from "../ui/page";
import { SecretDialog } from "../ui/secret-dialog";
import { Empty, Loaded } from "../ui/states";
import { RelativeTime } from "../ui/time";

type Row = Outputs["tokens"]["list"][number];

const SCOPES: Record<Scope, string> = {
  "operator.read": t("Read only"),
  "operator.write": t("Read and write"),
  "operator.admin": t("Admin // role"),
};

const CHATS = [
  {
    value: "kept",
    label: t("Kept as sessions"),
    hint: t("For a script that sends only its newest message."),
  },
  {
    value: "stateless",
    label: t("Stateless"),
    hint: t("Nothing is kept. For a chat app that has its own history."),
  },
] as const;

const onSettled = (): Promise<void> =>
  queryClient.invalidateQueries(trpc.tokens.list.queryFilter());

function NewToken({ onClose }: { onClose: () => void }): ReactNode {
  const { canWrite, isAdmin } = useMe();
  const create = useMutation(trpc.tokens.create.mutationOptions({ onSettled, gcTime: 0 }));
  const [chats, setChats] = useState<(typeof CHATS)[number]["value"]>("kept");
  const scopes = Object.entries(SCOPES).slice(0, 1 + Number(canWrite) + Number(isAdmin));
  if (create.data) {
    return (
      <SecretDialog
        title={t("Copy your token")}
        description={t(
          "It is not shown again. Send it as a bearer token in the Authorization header.",
        )}
        label={t("Token")}
        value={create.data.token}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      title={t("New API token")}
      action={t("Create token")}
      state={create}
      onClose={onClose}
      onSubmit={(field) =>
        create.mutate({
          name: field("name"),
          scope: field("scope") as Scope,
          stateless: chats === "stateless",
        })
      }
    >
      <Field label={t("Name")}>
        <Input
          name="name"
          required
          maxLength={100}
          autoComplete="off"
          placeholder={t("What will use it")}
        />
      </Field>
      <Field label={t("Access")} hint={t("OpenAI clients need to read and write.")}>
        <Select name="scope" defaultValue="operator.write">
          {scopes.map(([scope, name]) => (
            <option key={scope} value={scope}>
              {name}
            </option>
          ))}
        </Select>
      </Field>
      {canWrite && (
        <Radios
          label={t("An OpenAI client's chats")}
          value={chats}
          options={CHATS}
          onChange={setChats}
        />
      )}
    </FormDialog>
  );
}

function Token({ id, name, effectiveScope: scope, stateless, createdAt }: Row): ReactNode {
  const revoke = useMutation(trpc.tokens.revoke.mutationOptions({ onSettled }));
  return (
    <ListItem
      lead={<KeyRound />}
      title={
        <>
          {name ?? t("Unnamed")}{" "}
          <Badge tone={scope === "operator.admin" ? "warning" : "neutral"}>{SCOPES[scope]}</Badge>{" "}
          {stateless && <Badge tone="neutral">{t("Stateless")}</Badge>}
        </>
      }
      actions={
        <ConfirmButton
          title={name ? t("Revoke {name}?", { name }) : t("Revoke this token?")}
          description={t("Whatever uses it stops working at once.")}
          action={t("Revoke")}
          state={revoke}
          onSubmit={() => revoke.mutate({ id })}
        />
      }
    >
      {rich("Created {time}", { time: <RelativeTime time={createdAt} /> })} · {id}
    </ListItem>
  );
}

export function TokenList({ tokens }: { tokens: Row[] }): ReactNode {
  return (
    <List label={t("API tokens")}>
      {tokens.map((token) => (
        <Token key={token.id} {...token} />
      ))}
    </List>
  );
}

export function Tokens(): ReactNode {
  const list = useQuery(trpc.tokens.list.queryOptions());
  const [creating, setCreating] = useState(false);
  return (
    <Page
      title={t("API tokens")}
      description={t("A token lets a script or an OpenAI client act as you.")}
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
          {t("New token")}
        </Button>
      }
    >
      <Loaded query={list}>
        {(tokens) =>
          tokens.length > 0 ? (
            <TokenList tokens={tokens} />
          ) : (
            <Empty icon={KeyRound} title={t("No tokens yet")}>
              {t("Make one for each program, so that you can revoke them one by one.")}
            </Empty>
          )
        }
      </Loaded>
      {creating && <NewToken onClose={() => setCreating(false)} />}
    </Page>
  );
}
