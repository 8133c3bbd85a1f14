import { useMutation, useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import type { ChangeEvent, ReactNode } from "react";
import { toast } from "sonner";
import type { AgentDetails } from "@/server/agents/directory";
import { cancelUpload } from "../composer/files";
import { trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { useUnsaved } from "../lib/unsaved";
import { Button } from "../ui/button";
import { Field, Form, Input, Select, Textarea } from "../ui/field";
import { FormError } from "../ui/form-error";
import { Section } from "../ui/page";
import { type FieldsProps, agentDrafts, draftOf, refreshAgents, saveAgent } from "./draft";
import { FileFields } from "./file-fields";
import { SharingFields } from "./sharing-fields";
import { ToolFields } from "./tool-fields";

type TextField = "name" | "description" | "instructions" | "model" | "starters";

const IN_FILE = t("It is set in tacet.json.");

function BasicFields({ agent, draft, set }: FieldsProps): ReactNode {
  const models = useQuery(trpc.gateway.options.queryOptions()).data?.models ?? [];
  const refs = new Set([...models.map(({ ref }) => ref), agent?.settings?.model || []].flat());
  const isFixed = (field: TextField): boolean =>
    agent?.settings?.fixed.some((each) => each === field) ?? false;
  const bind = (name: TextField) => ({
    name,
    value: draft[name],
    disabled: isFixed(name),
    onChange: ({ target }: ChangeEvent<{ value: string }>) => set({ [name]: target.value }),
  });
  return (
    <div className="space-y-4">
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        <Field label={t("Name")} hint={isFixed("name") && IN_FILE}>
          <Input {...bind("name")} required maxLength={80} autoComplete="off" />
        </Field>
        <Field label={t("Model")} hint={isFixed("model") && IN_FILE}>
          <Select {...bind("model")}>
            <option value="">{isFixed("model") ? agent?.model : t("The default model")}</option>
            {[...refs].map((ref) => (
              <option key={ref}>{ref}</option>
            ))}
          </Select>
        </Field>
      </div>
      <Field label={t("Description")}>
        <Input
          {...bind("description")}
          placeholder={t("What people can ask it")}
          autoComplete="off"
        />
      </Field>
      <Field
        label={t("Instructions")}
        hint={t(
          "The model reads these before every reply. Those who use the agent can ask it for them.",
        )}
      >
        <Textarea
          {...bind("instructions")}
          rows={8}
          placeholder={t("Its job, its tone and its rules")}
          className="block"
        />
      </Field>
      <Field
        label={t("Starter prompts")}
        hint={t("One to a line, and six at most. A new thread offers them.")}
      >
        <Textarea {...bind("starters")} rows={3} className="block" />
      </Field>
    </div>
  );
}

/** What is typed here outlasts a visit to another screen. */
export function AgentForm({ agent }: { agent?: AgentDetails }): ReactNode {
  const router = useRouter();
  const id = agent?.id ?? "";
  const unsaved = useUnsaved(agentDrafts)[id];
  const draft = unsaved ?? draftOf(agent);
  const fields: FieldsProps = {
    agent,
    draft,
    latest: () => agentDrafts.all()[id],
    set: (change) => agentDrafts.set(id, { ...(agentDrafts.all()[id] ?? draft), ...change }),
  };
  const save = useMutation({
    mutationFn: () => saveAgent(draft, agent),
    async onSuccess({ name }) {
      await refreshAgents();
      agentDrafts.set(id, undefined);
      toast.success(t("{name} is saved", { name }));
    },
  });

  function discard(): void {
    draft.uploads.forEach(cancelUpload);
    agentDrafts.set(id, undefined);
    save.reset();
    void refreshAgents();
  }

  return (
    <Form onSubmit={() => save.mutate(undefined, { onSuccess: () => router.push("/agents") })}>
      <fieldset disabled={save.isPending} className="max-w-2xl min-w-0 space-y-8">
        <BasicFields {...fields} />
        <Section
          title={t("Files")}
          description={t("It searches and cites these. Everyone who may use it can read them.")}
        >
          <FileFields {...fields} />
        </Section>
        <Section
          title={t("Tools")}
          description={t("Each person gets only those of them that they may use themselves.")}
        >
          <ToolFields {...fields} />
        </Section>
        {(agent?.rights.includes("manage") ?? true) && (
          <Section title={t("Access")}>
            <SharingFields {...fields} />
          </Section>
        )}
        <FormError error={save.error} />
        <div className="flex justify-end gap-2">
          <Button disabled={!unsaved} onClick={discard}>
            {t("Discard")}
          </Button>
          <Button type="submit" variant="primary" disabled={!unsaved} busy={save.isPending}>
            {agent ? t("Save") : t("Create")}
          </Button>
        </div>
      </fieldset>
    </Form>
  );
}
