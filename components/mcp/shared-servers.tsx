"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Plug, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { LIVE, type Outputs, showError, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { linesOf } from "../lib/text";
import { Button } from "../ui/button";
import { Field, Form, Switch, Textarea } from "../ui/field";
import { Card, Page, Section } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import { ServerCard } from "./server-card";
import { ServerDialog } from "./server-dialog";
import { refresh } from "./servers";

function OwnServerPolicy({ ownServers, allowHosts }: Outputs["mcp"]["policy"]): ReactNode {
  const save = useMutation(
    trpc.mcp.setOwnServers.mutationOptions({ onSuccess: refresh, onError: showError }),
  );
  const saveHosts = (text: string): void =>
    save.mutate({ allowHosts: linesOf(text) }, { onSuccess: () => void toast(t("Saved.")) });
  return (
    <Card className="space-y-4">
      <Switch checked={ownServers} onChange={(enabled) => save.mutate({ enabled })}>
        {t("People may add remote servers for themselves")}
      </Switch>
      <Form hidden={!ownServers} onSubmit={(valueOf) => saveHosts(valueOf("allowHosts"))}>
        <Field
          label={t("Private hosts that these may reach")}
          hint={t(
            "One to a line, such as mcp.internal or 10.0.0.5:8080. Any other must be public.",
          )}
        >
          <Textarea name="allowHosts" rows={2} defaultValue={allowHosts.join("\n")} />
        </Field>
        <Button type="submit" busy={save.isPending}>
          {t("Save hosts")}
        </Button>
      </Form>
    </Card>
  );
}

export function SharedServers(): ReactNode {
  const servers = useQuery({
    ...trpc.mcp.list.queryOptions(undefined, LIVE),
    select: (all) => all.filter(({ own }) => !own),
  });
  const policy = useQuery(trpc.mcp.policy.queryOptions());
  const [adding, setAdding] = useState(false);
  return (
    <Page
      title={t("MCP servers")}
      description={t("They give the agent tools: your files, your tickets, your database.")}
      actions={
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          {t("Add a server")}
        </Button>
      }
    >
      <Loaded query={servers}>
        {(shared) => (
          <div className="space-y-3">
            {shared.length === 0 && <Empty icon={Plug} title={t("No server yet")} />}
            {shared.map((server) => (
              <ServerCard key={server.id} server={server} />
            ))}
          </div>
        )}
      </Loaded>
      <Section
        title={t("People's own servers")}
        description={t("Only their own private threads get these.")}
      >
        <Loaded query={policy}>{(data) => <OwnServerPolicy {...data} />}</Loaded>
      </Section>
      {adding && <ServerDialog own={false} onClose={() => setAdding(false)} />}
    </Page>
  );
}
