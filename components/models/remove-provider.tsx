import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Outputs, trpc } from "../lib/api";
import { formatNames, plural } from "../lib/format";
import { FormDialog } from "../ui/dialog";
import { Callout, Loaded } from "../ui/states";
import { nameOf, refresh } from "./providers";

function Dependents({ threads, jobs, settings }: Outputs["models"]["dependents"]): ReactNode {
  if (threads + jobs.length + settings.length === 0) {
    return <Callout>No thread, job or setting has chosen one of its models.</Callout>;
  }
  return (
    <Callout tone="warning">
      These use its models, and will use their fallback or the default instead:
      <ul className="mt-1.5 list-disc space-y-0.5 pl-4">
        {threads > 0 && <li>{plural(threads, "thread")}</li>}
        {jobs.length > 0 && (
          <li>
            {plural(jobs.length, "cron job")}: {formatNames(jobs.map(({ name }) => name))}
          </li>
        )}
        {settings.map((key) => (
          <li key={key}>
            {key === "agents.defaults.model" ? (
              "Default and fallbacks"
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
    <FormDialog
      title={`Remove ${nameOf(id)}?`}
      description="Its key and its list of models are deleted from the configuration. No thread is lost."
      action="Remove"
      danger
      state={{ isPending: remove.isPending || dependents.isPending, error: remove.error }}
      onSubmit={() => remove.mutate({ id })}
      onClose={onClose}
    >
      <Loaded query={dependents}>{(data) => <Dependents {...data} />}</Loaded>
    </FormDialog>
  );
}
