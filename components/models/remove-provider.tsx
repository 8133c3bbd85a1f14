import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Outputs, trpc } from "../lib/api";
import { formatNames } from "../lib/format";
import { t } from "../lib/i18n";
import { RemoveDialog } from "../ui/remove-dialog";
import { Callout } from "../ui/states";
import { nameOf, refresh } from "./providers";

function Dependents({ threads, jobs, settings }: Outputs["models"]["dependents"]): ReactNode {
  if (threads + jobs.length + settings.length === 0) {
    return <Callout>{t("No thread, job or setting has chosen one of its models.")}</Callout>;
  }
  return (
    <Callout tone="warning">
      {t("These use its models, and will use their fallback or the default instead:")}
      <ul className="mt-1.5 list-disc space-y-0.5 pl-4">
        {threads > 0 && (
          <li>{t("{threads, plural, one {# thread} other {# threads}}", { threads })}</li>
        )}
        {jobs.length > 0 && (
          <li>
            {t("{count, plural, one {# cron job} other {# cron jobs}}", { count: jobs.length })}:{" "}
            {formatNames(jobs.map(({ name }) => name))}
          </li>
        )}
        {settings.map((key) => (
          <li key={key}>
            {key === "agents.defaults.model" ? (
              t("Default and fallbacks")
            ) : (
              <code className="text-xs">{key}</code>
            )}
          </li>
        ))}
      </ul>
    </Callout>
  );
}

export function RemoveProvider({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const dependents = useQuery(trpc.models.dependents.queryOptions({ id }, { gcTime: 0 }));
  const remove = useMutation(trpc.models.removeProvider.mutationOptions({ onSuccess: refresh }));
  return (
    <RemoveDialog
      name={nameOf(id)}
      description={t(
        "Its key and its list of models are deleted from the configuration. No thread is lost.",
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
