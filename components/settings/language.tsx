import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { showError, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { Button } from "../ui/button";
import { Form, Select } from "../ui/field";
import { Section } from "../ui/page";
import { Loaded } from "../ui/states";

/** Each in its own words, so that anyone can find theirs. */
export function LanguageOptions({ languages }: { languages: string[] }): ReactNode {
  return languages.map((each) => (
    <option key={each} value={each} lang={each}>
      {new Intl.DisplayNames(each, { type: "language" }).of(each) ?? each}
    </option>
  ));
}

export function Language(): ReactNode {
  const language = useQuery(trpc.language.get.queryOptions());
  const save = useMutation(
    trpc.language.set.mutationOptions({ onSuccess: () => location.reload(), onError: showError }),
  );
  return (
    <Section
      title={t("Language")}
      description={t("For these screens, and for what Tacet tells you in a linked chat.")}
    >
      <Loaded query={language}>
        {({ chosen, available }) => (
          <Form
            className="flex gap-2"
            onSubmit={(field) => save.mutate({ language: field("language") || null })}
          >
            <Select
              name="language"
              aria-label={t("Language")}
              defaultValue={chosen ?? ""}
              className="max-w-72 min-w-0 flex-1"
            >
              <option value="">{t("The browser’s language")}</option>
              <LanguageOptions languages={available} />
            </Select>
            <Button type="submit" busy={save.isPending}>
              {t("Save")}
            </Button>
          </Form>
        )}
      </Loaded>
    </Section>
  );
}
