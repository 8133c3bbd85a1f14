import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { JobSettings, Recipient } from "@/server/core/automation";
import { MAIN_AGENT } from "../agents/paths";
import { client, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { FormDialog } from "../ui/dialog";
import { Field, Input, Select, Textarea, type ValueOf } from "../ui/field";
import { type Job, refreshJobs } from "./jobs";
import { ScheduleFields, readSchedule } from "./schedule-fields";

/** Sets a channel's id apart from "none" and "last" among the choices. */
const CHANNEL = "channel:";

function readRecipient(valueOf: ValueOf, before?: Recipient): Recipient {
  const choice = valueOf("delivery");
  if (!choice.startsWith(CHANNEL)) return choice === "last" ? "last" : "none";
  const place = { channel: choice.slice(CHANNEL.length), to: valueOf("to").trim() };
  // A thread that was set through the API has no field here.
  const isSame =
    typeof before === "object" && before.channel === place.channel && before.to === place.to;
  return isSame ? before : place;
}

function readJob(valueOf: ValueOf, job?: Job): Omit<JobSettings, "enabled"> {
  return {
    name: valueOf("name"),
    message: valueOf("message"),
    schedule: readSchedule(valueOf, job?.schedule),
    agentId: valueOf("agentId") || (job?.agentId ?? MAIN_AGENT),
    target: valueOf("target") === "main" ? "main" : "isolated",
    model: valueOf("model") || null,
    timeoutSeconds: Number(valueOf("timeout") || 600),
    delivery: readRecipient(valueOf, job?.delivery),
  };
}

/** The job's own value is a choice too, even if the list is still loading or no longer has it. */
const optionsOf = (values: string[], own?: string | null, prefix = ""): ReactNode =>
  [...new Set(own ? [...values, own] : values)].map((value) => (
    <option key={value} value={prefix + value}>
      {value}
    </option>
  ));

function IsolatedFields({ job, models }: { job?: Job; models: string[] }): ReactNode {
  const { data: channels = [] } = useQuery(trpc.channels.list.queryOptions());
  const before = job?.delivery ?? "none";
  const place = typeof before === "object" ? before : undefined;
  const [choice, setChoice] = useState(
    typeof before === "object" ? CHANNEL + before.channel : before,
  );
  return (
    <>
      <Field label={t("Model")}>
        <Select name="model" defaultValue={job?.model ?? ""}>
          <option value="">{t("The agent’s own")}</option>
          {optionsOf(models, job?.model)}
        </Select>
      </Field>
      <Field label={t("Time limit in seconds")}>
        <Input
          name="timeout"
          type="number"
          min={1}
          max={86_400}
          step="any"
          required
          defaultValue={job?.timeoutSeconds ?? 600}
        />
      </Field>
      <Field label={t("Send the reply to")}>
        <Select name="delivery" value={choice} onChange={(event) => setChoice(event.target.value)}>
          <option value="none">{t("Nobody")}</option>
          <option value="last">{t("Home’s last chat")}</option>
          {optionsOf(
            channels.map(({ id }) => id),
            place?.channel,
            CHANNEL,
          )}
        </Select>
      </Field>
      {choice.startsWith(CHANNEL) && (
        <Field label={t("Person’s or group’s id")}>
          <Input name="to" required defaultValue={place?.to} />
        </Field>
      )}
    </>
  );
}

export function JobDialog({ job, onClose }: { job?: Job; onClose: () => void }): ReactNode {
  const { agents = [], models = [] } = useQuery(trpc.gateway.options.queryOptions()).data ?? {};
  const [target, setTarget] = useState<string>(job?.target ?? "isolated");
  const save = useMutation({
    mutationFn: (settings: Omit<JobSettings, "enabled">) =>
      job
        ? client.cron.update.mutate({ ...settings, id: job.id })
        : client.cron.add.mutate(settings),
    onSuccess: () => refreshJobs().then(onClose),
  });
  return (
    <FormDialog
      title={job ? t("Edit job") : t("New job")}
      action={job ? t("Save") : t("Create")}
      state={save}
      onSubmit={(valueOf) => save.mutate(readJob(valueOf, job))}
      onClose={onClose}
    >
      <Field label={t("Name")}>
        <Input name="name" required maxLength={200} defaultValue={job?.name} />
      </Field>
      <Field label={t("Message to the agent")}>
        <Textarea name="message" required rows={3} defaultValue={job?.message} className="block" />
      </Field>
      <ScheduleFields schedule={job?.schedule} />
      {agents.length > 1 && (
        <Field label={t("Agent")}>
          <Select name="agentId" defaultValue={job?.agentId}>
            {optionsOf(
              agents.map(({ id }) => id),
              job?.agentId,
            )}
          </Select>
        </Field>
      )}
      <div className="grid gap-x-3 gap-y-4 sm:grid-cols-2">
        <Field label={t("Session")}>
          <Select name="target" value={target} onChange={(event) => setTarget(event.target.value)}>
            <option value="isolated">{t("Fresh for each run")}</option>
            <option value="main">{t("Home, as an event")}</option>
          </Select>
        </Field>
        {target === "isolated" && (
          <IsolatedFields job={job} models={models.map(({ ref }) => ref)} />
        )}
      </div>
    </FormDialog>
  );
}
