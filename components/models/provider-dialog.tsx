import { useMutation } from "@tanstack/react-query";
import { PlugZap } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { toast } from "sonner";
import type { ProviderForm } from "@/server/admin/provider-edits";
import { trpc } from "../lib/api";
import { Button } from "../ui/button";
import { Dialog, DialogActions } from "../ui/dialog";
import { Field, Form, Input, Select } from "../ui/field";
import { Callout } from "../ui/states";
import { ModelFields, NO_MODEL, fromText, toText } from "./model-fields";
import { type Provider, type Setup, exampleOf, nameOf, refresh } from "./providers";
import { TestResult } from "./test-result";

interface Props {
  setup: Setup;
  /** Null for a server that has no entry yet. */
  provider: Provider | null;
  onClose: () => void;
}

export function ProviderDialog({ setup, provider, onClose }: Props): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const [id, setId] = useState(provider?.id ?? "local");
  const [api, setApi] = useState(provider?.api ?? "openai-completions");
  const [models, setModels] = useState(
    provider?.models.length ? provider.models.map(toText) : [NO_MODEL],
  );
  const test = useMutation(trpc.models.test.mutationOptions());
  const save = useMutation(
    trpc.models.saveProvider.mutationOptions({
      async onSuccess() {
        await refresh();
        toast(`Saved ${nameOf(id)}.`);
        onClose();
      },
    }),
  );
  const isTaken = !provider && setup.providers.some((other) => other.id === id);

  function read(): ProviderForm {
    const data = new FormData(form.current!);
    const field = (name: string): string | undefined =>
      (data.get(name) as string | null) || undefined;
    return {
      id,
      api,
      baseUrl: field("baseUrl"),
      apiKey: field("apiKey"),
      models: models.map(fromText),
    };
  }

  function runTest(): void {
    if (!form.current?.reportValidity()) return;
    const draft = read();
    test.mutate({ ref: `${id}/${draft.models[0]?.id}`, draft });
  }

  return (
    <Dialog
      wide
      title={
        provider ? `${provider.configured ? "Edit" : "Connect"} ${nameOf(id)}` : "Connect a server"
      }
      onClose={onClose}
    >
      <Form ref={form} onChange={() => test.reset()} onSubmit={() => save.mutate(read())}>
        {!provider?.predefined && (
          <div className="grid gap-4 sm:grid-cols-2">
            <Field label="Name" hint="Lower-case letters, digits, - and _.">
              <Input
                value={id}
                onChange={({ target }) => setId(target.value)}
                pattern="[a-z0-9_\-]{1,64}"
                required
                disabled={!!provider}
              />
            </Field>
            <Field label="Protocol" hint="Most servers speak openai-completions.">
              <Select value={api} onChange={({ target }) => setApi(target.value as typeof api)}>
                {setup.apis.map((name) => (
                  <option key={name}>{name}</option>
                ))}
              </Select>
            </Field>
          </div>
        )}
        {api !== "codex" && (
          <div className="grid gap-4 sm:grid-cols-2">
            <Field
              label="API key"
              hint={
                provider?.hasKey
                  ? "A key is set. Leave this empty to keep it."
                  : "It stays on the gateway and is never shown again."
              }
            >
              <Input
                name="apiKey"
                type="password"
                autoComplete="new-password"
                placeholder={provider?.hasKey ? "••••••••••••" : ""}
              />
            </Field>
            <Field label="Address" hint="As the gateway's machine reaches it.">
              <Input
                name="baseUrl"
                inputMode="url"
                required
                defaultValue={provider?.baseUrl}
                placeholder="http://127.0.0.1:8080/v1"
              />
            </Field>
          </div>
        )}
        <ModelFields models={models} example={exampleOf(id)} onChange={setModels} />
        {isTaken && (
          <Callout tone="warning">
            There is already a provider named {id}. Choose another name.
          </Callout>
        )}
        <TestResult test={test} />
        {save.error && <Callout tone="danger">{save.error.message}</Callout>}
        <DialogActions>
          <Button
            icon={PlugZap}
            busy={test.isPending}
            disabled={isTaken}
            onClick={runTest}
            className="mr-auto"
          >
            Test connection
          </Button>
          <Button onClick={onClose} className="max-sm:hidden">
            Cancel
          </Button>
          <Button type="submit" variant="primary" busy={save.isPending} disabled={isTaken}>
            Save
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}
