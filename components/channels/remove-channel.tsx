import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Outputs, trpc } from "../lib/api";
import { formatNames } from "../lib/format";
import { t } from "../lib/i18n";
import { RemoveDialog } from "../ui/remove-dialog";
import { Callout } from "../ui/states";
import { type Settings, nameOf } from "./platforms";
import { REFRESH } from "./refresh";

function Dependents(dependents: Outputs["channels"]["dependents"]): ReactNode {
  const { bindings, heartbeat, jobs, reminders, senders, links } = dependents;
  const lines = [
    senders > 0 &&
      t("{senders, plural, one {# paired sender} other {# paired senders}} will be revoked.", {
        senders,
      }),
    links.length > 0 && t("{links} will no longer be linked there.", { links: formatNames(links) }),
    bindings > 0 &&
      t("{bindings, plural, one {# binding} other {# bindings}} to an agent will be deleted.", {
        bindings,
      }),
    heartbeat && t("The heartbeat will send its replies nowhere."),
    jobs.length > 0 &&
      t(
        "{count, plural, one {# cron job} other {# cron jobs}} will run without reaching anyone: {names}.",
        { count: jobs.length, names: formatNames(jobs.map(({ name }) => name)) },
      ),
    reminders > 0 &&
      t("{reminders, plural, one {# reminder} other {# reminders}} will show only in Tacet.", {
        reminders,
      }),
  ].filter((line) => line !== false);
  if (lines.length === 0) return <Callout>{t("No sender, binding or job depends on it.")}</Callout>;
  return (
    <Callout tone="warning">
      <ul className="list-disc space-y-0.5 pl-4">
        {lines.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </Callout>
  );
}

export function RemoveChannel(props: { channel: Settings; onClose: () => void }): ReactNode {
  const { channel, onClose } = props;
  const { id } = channel;
  const dependents = useQuery(trpc.channels.dependents.queryOptions({ id }, { gcTime: 0 }));
  const remove = useMutation(
    trpc.channels.remove.mutationOptions({ onSuccess: REFRESH.onSettled }),
  );
  return (
    <RemoveDialog
      name={nameOf(channel)}
      description={t(
        "Its settings and tokens are deleted. Its conversations stay. To pause it instead, edit it and switch it off.",
      )}
      dependents={dependents}
      state={remove}
      onSubmit={() => remove.mutate({ id })}
      onClose={onClose}
    >
      {(data) => <Dependents {...data} />}
    </RemoveDialog>
  );
}
