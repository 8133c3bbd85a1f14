import { useMutation } from "@tanstack/react-query";
import { Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { showError, trpc } from "../lib/api";
import { plural } from "../lib/format";
import { listGrantees } from "../people/grantees";
import { Badge } from "../ui/badge";
import { Button, IconButton } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { Callout } from "../ui/states";
import { ServerDialog } from "./server-dialog";
import { POLICIES, type Server, type Settings, refresh } from "./servers";
import { ToolList } from "./tool-list";

const STATES = {
  unused: <Badge>Not tried yet</Badge>,
  connecting: <Badge>Connecting</Badge>,
  connected: <Badge tone="accent">Connected</Badge>,
  failed: <Badge tone="danger">Failed</Badge>,
};

function factsOf({ own }: Server, settings: Settings): string {
  const { roles, allowChannels, allowHooks, approval } = settings;
  const who = [
    roles.includes("member") ? "every member" : listGrantees(settings, "admins"),
    ...(allowChannels ? ["chat platforms"] : []),
    ...(allowHooks ? ["webhooks"] : []),
  ];
  const policy = POLICIES.find(({ value }) => value === approval)?.label;
  return `${own ? "Only for you" : `For ${who.join(", ")}`} · ${policy}`;
}

function Remove({ server, onClose }: { server: Server; onClose: () => void }): ReactNode {
  const remove = useMutation(trpc.mcp.remove.mutationOptions({ onSuccess: refresh }));
  return (
    <FormDialog
      title={`Remove ${server.name}?`}
      description="Its settings, its secrets and any sign-ins to it are deleted. No thread is lost."
      action="Remove"
      danger
      state={remove}
      onSubmit={() => remove.mutate({ id: server.id })}
      onClose={onClose}
    />
  );
}

function Actions({ server: { id, signedIn, status } }: { server: Server }): ReactNode {
  const test = useMutation(
    trpc.mcp.test.mutationOptions({
      onSuccess({ name, status, tools }) {
        if (status.state === "failed") toast.error(status.cause);
        if (status.state === "connected") {
          toast(`${name} answered, with ${plural(tools.length, "tool")}.`);
        }
        return refresh();
      },
      onError: showError,
    }),
  );
  const signIn = useMutation(
    trpc.mcp.signIn.mutationOptions({
      onSuccess: ({ url }) => location.assign(url),
      onError: showError,
    }),
  );
  const signOut = useMutation(
    trpc.mcp.signOut.mutationOptions({ onSuccess: refresh, onError: showError }),
  );
  return (
    <>
      {(signedIn === false || (signedIn && status.state === "failed")) && (
        <Button
          size="sm"
          variant="primary"
          busy={signIn.isPending}
          onClick={() => signIn.mutate({ id, origin: location.origin })}
        >
          {signedIn ? "Sign in again" : "Sign in"}
        </Button>
      )}
      {signedIn && (
        <Button size="sm" busy={signOut.isPending} onClick={() => signOut.mutate({ id })}>
          Sign out
        </Button>
      )}
      {signedIn !== false && (
        <Button size="sm" busy={test.isPending} onClick={() => test.mutate({ id })}>
          Test
        </Button>
      )}
    </>
  );
}

export function ServerCard({ server }: { server: Server }): ReactNode {
  const { name, own, signedIn, status, settings, tools } = server;
  const [dialog, setDialog] = useState<"edit" | "remove">();
  const close = (): void => setDialog(undefined);
  return (
    <div role="group" aria-label={name} className="divide-y rounded-xl border bg-raised text-sm">
      <div className="flex flex-wrap items-center gap-2 py-3 pr-3 pl-4">
        <div className="min-w-0 flex-1 basis-48">
          <h3 className="flex items-center gap-2 font-semibold">
            <span className="truncate">{name}</span>
            {signedIn === false ? <Badge>Not signed in</Badge> : STATES[status.state]}
          </h3>
          {settings && (
            <div className="text-xs text-soft *:truncate">
              <p>{settings.url ?? [settings.command, ...settings.args].join(" ")}</p>
              <p>{factsOf(server, settings)}</p>
            </div>
          )}
        </div>
        <div className="flex items-center gap-1.5">
          <Actions server={server} />
          {settings && (
            <>
              <IconButton label={`Edit ${name}`} icon={Pencil} onClick={() => setDialog("edit")} />
              <IconButton
                label={`Remove ${name}`}
                icon={Trash2}
                onClick={() => setDialog("remove")}
              />
            </>
          )}
        </div>
      </div>
      {status.state === "failed" && (
        <div className="p-3">
          <Callout tone="warning">{status.cause}</Callout>
        </div>
      )}
      {tools.length > 0 && (
        <div className="px-4 py-1.5">
          <ToolList server={server} />
        </div>
      )}
      {dialog === "edit" && <ServerDialog server={server} own={own} onClose={close} />}
      {dialog === "remove" && <Remove server={server} onClose={close} />}
    </div>
  );
}
