"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowLeft, BotOff, Lock, Trash2 } from "lucide-react";
import Link from "next/link";
import { useParams, useRouter } from "next/navigation";
import type { ReactNode } from "react";
import type { AgentDetails } from "@/server/agents/directory";
import { codeOf, queryClient, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { useFullNames } from "../people/person-name";
import { useMe } from "../shell/me";
import { TopBar } from "../shell/top-bar";
import { buttonClass } from "../ui/button";
import { ConfirmButton } from "../ui/dialog";
import { List } from "../ui/list";
import { Page, Section } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { AgentForm } from "./agent-form";
import { agentDrafts } from "./draft";
import { FileItem } from "./file-fields";
import { startPath } from "./paths";

function BackBar(): ReactNode {
  return (
    <TopBar plain>
      <Link
        href="/agents"
        prefetch={false}
        className={buttonClass({ variant: "ghost", size: "sm" })}
      >
        <ArrowLeft />
        {t("All agents")}
      </Link>
    </TopBar>
  );
}

function Delete({ agent: { id, name } }: { agent: AgentDetails }): ReactNode {
  const router = useRouter();
  const remove = useMutation(trpc.agents.delete.mutationOptions());

  function onSuccess(): void {
    agentDrafts.set(id, undefined);
    queryClient.removeQueries(trpc.agents.list.queryFilter());
    void queryClient.invalidateQueries(trpc.gateway.options.queryFilter());
    router.replace("/agents");
  }

  return (
    <ConfirmButton
      button={{ variant: "danger", icon: Trash2 }}
      title={t("Delete {name}?", { name })}
      description={t(
        "Its instructions and files go for good. People keep their threads with it, which go on without them.",
      )}
      action={t("Delete")}
      state={{ ...remove, isPending: remove.isPending || remove.isSuccess }}
      onSubmit={() => remove.mutate({ id }, { onSuccess })}
    />
  );
}

function About({ agent: { id, description, files } }: { agent: AgentDetails }): ReactNode {
  return (
    <div className="max-w-2xl space-y-6">
      <p className="text-sm wrap-anywhere">{description}</p>
      {files.length > 0 && (
        <Section title={t("Files")} description={t("It searches and cites these.")}>
          <List label={t("Files")}>
            {files.map((file) => (
              <FileItem key={file.id} name={file.name} file={file} agentId={id} />
            ))}
          </List>
        </Section>
      )}
    </div>
  );
}

function Agent({ agent }: { agent: AgentDetails }): ReactNode {
  const { id, name, owner, model, configured, rights, settings } = agent;
  const fullName = useFullNames();
  const { canWrite } = useMe();
  const actions = (
    <>
      {rights.includes("manage") && !configured && <Delete agent={agent} />}
      {canWrite && (
        <Link href={startPath(id)} prefetch={false} className={buttonClass()}>
          {t("Chat")}
        </Link>
      )}
    </>
  );
  return (
    <Page
      title={name}
      description={[
        owner && t("By {owner}", { owner: fullName(owner) }),
        model,
        t("{name} in the API", { name: `tacet/${id}` }),
      ]
        .filter(Boolean)
        .join(" · ")}
      actions={actions}
    >
      {settings ? <AgentForm agent={agent} /> : <About agent={agent} />}
    </Page>
  );
}

export function AgentPage(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const agent = useQuery(trpc.agents.get.queryOptions({ id }, { staleTime: 0 }));
  return (
    <>
      <BackBar />
      {codeOf(agent.error) === "NOT_FOUND" ? (
        <Empty icon={BotOff} title={t("There is no such agent")}>
          <title>Tacet</title>
          {t("It does not exist, or it is not open to you.")}
        </Empty>
      ) : (
        <Loaded query={agent}>{(data) => <Agent agent={data} />}</Loaded>
      )}
    </>
  );
}

export function NewAgent(): ReactNode {
  const options = useQuery(trpc.agents.options.queryOptions());
  return (
    <>
      <BackBar />
      <Loaded query={options}>
        {({ mayCreate }) =>
          mayCreate ? (
            <Page title={t("New agent")}>
              <AgentForm />
            </Page>
          ) : (
            <Empty icon={Lock} title={t("You cannot make agents")}>
              <title>Tacet</title>
              {t("Ask an admin if you need one.")}
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
