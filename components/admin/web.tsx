"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { WebForm, WebSettings } from "@/server/admin/web";
import { queryClient, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { wordsOf } from "../lib/text";
import { createUnsaved, useUnsaved } from "../lib/unsaved";
import { Button } from "../ui/button";
import { Field, Form, Input, Radios, Switch, Textarea } from "../ui/field";
import { FormError } from "../ui/form-error";
import { Card, Page, Section } from "../ui/page";
import { Callout, Loaded } from "../ui/states";

const PROVIDERS = [
  { value: "searxng", label: "SearXNG", hint: t("A search engine that you host") },
  { value: "brave", label: "Brave Search", hint: t("A hosted API, with a key") },
] as const;

type Changes = Omit<WebForm, "allowHosts"> & { hosts?: string };

const unsaved = createUnsaved<Changes>();

function Settings({ saved }: { saved: WebSettings }): ReactNode {
  const changes = useUnsaved(unsaved).web;
  const shown = { ...saved, hosts: saved.allowHosts.join("\n"), braveKey: "", ...changes };
  const { hosts, braveKey, ...rest } = changes ?? {};
  const form = {
    ...rest,
    allowHosts: hosts === undefined ? undefined : wordsOf(hosts),
    braveKey: braveKey || undefined,
  };
  const test = useMutation(trpc.web.test.mutationOptions());
  const save = useMutation(
    trpc.web.save.mutationOptions({
      onSuccess(settings) {
        queryClient.setQueryData(trpc.web.settings.queryKey(), settings);
        unsaved.set("web", undefined);
        toast(t("Saved"));
      },
    }),
  );
  function change(more: Changes): void {
    unsaved.set("web", { ...changes, ...more });
    test.reset();
    save.reset();
  }

  return (
    <Form onSubmit={() => save.mutate(form)} className="max-w-2xl space-y-6">
      <Section
        title={t("Reading pages")}
        description={t(
          "Agents read pages and documents at public addresses. One that the model made up needs the asker's approval.",
        )}
      >
        <Card className="space-y-4">
          <Switch checked={shown.fetch} onChange={(fetch) => change({ fetch })}>
            {t("Let agents read the web")}
          </Switch>
          <Field
            label={t("Private hosts to allow")}
            hint={t(
              "One on each line, with or without a port. Anyone who can talk to an agent can then have it read them.",
            )}
          >
            <Textarea
              rows={3}
              spellCheck={false}
              placeholder="wiki.example.com"
              value={shown.hosts}
              onChange={({ target }) => change({ hosts: target.value })}
            />
          </Field>
        </Card>
      </Section>
      <Section
        title={t("Searching")}
        description={t("The model writes the queries, and the provider sees them.")}
      >
        <Card className="space-y-4">
          <Switch checked={shown.search} onChange={(search) => change({ search })}>
            {t("Let agents search the web")}
          </Switch>
          <Radios
            label={t("Provider")}
            options={PROVIDERS}
            value={shown.provider}
            onChange={(provider) => change({ provider })}
          />
          {shown.provider === "searxng" ? (
            <Field
              label={t("Address")}
              hint={t("Its settings.yml must list json under search.formats.")}
            >
              <Input
                spellCheck={false}
                placeholder="http://localhost:8080"
                value={shown.searxngUrl}
                onChange={({ target }) => change({ searxngUrl: target.value })}
              />
            </Field>
          ) : (
            <Field
              label={t("API key")}
              hint={saved.hasBraveKey && t("A key is stored. Leave this empty to keep it.")}
            >
              <Input
                type="password"
                autoComplete="off"
                value={shown.braveKey}
                onChange={({ target }) => change({ braveKey: target.value })}
              />
            </Field>
          )}
          <Button busy={test.isPending} onClick={() => test.mutate(form)}>
            {t("Try a search")}
          </Button>
          <FormError error={test.error} />
          {test.data && (
            <Callout tone={test.data.length > 0 ? undefined : "warning"}>
              {t("A search for “weather” gave {count, plural, one {# result} other {# results}}.", {
                count: test.data.length,
              })}
            </Callout>
          )}
        </Card>
      </Section>
      <FormError error={save.error} />
      <Button type="submit" variant="primary" busy={save.isPending} disabled={!changes}>
        {t("Save")}
      </Button>
    </Form>
  );
}

export function Web(): ReactNode {
  const settings = useQuery(trpc.web.settings.queryOptions());
  return (
    <Page
      title={t("Web")}
      description={t(
        "What agents may look up outside. In an incognito thread, each call asks first.",
      )}
    >
      <Loaded query={settings}>{(saved) => <Settings saved={saved} />}</Loaded>
    </Page>
  );
}
