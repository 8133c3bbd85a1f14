"use client";

import { useQuery } from "@tanstack/react-query";
import { FileText } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Place } from "@/server/memory/editor";
import { MAIN_AGENT } from "../agents/paths";
import { trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { createUnsaved, useUnsaved } from "../lib/unsaved";
import { useMe } from "../shell/me";
import { Select } from "../ui/field";
import { Page } from "../ui/page";
import { Loaded } from "../ui/states";
import { type Draft, MemoryFileEditor } from "./memory-file";

const ABOUT = {
  me: t("What the agent keeps about you. Only your own private conversations use it."),
  agent: t("The agent's instructions for everyone, and the memory of Home and of automation."),
};

const edits = createUnsaved<Draft>();

export function MemoryPage(): ReactNode {
  const { isAdmin } = useMe();
  const agents = useQuery(trpc.gateway.options.queryOptions()).data?.agents ?? [];
  const [place, setPlace] = useState<Place>({ agentId: MAIN_AGENT, owner: "me" });
  const [chosen, setChosen] = useState<string>();
  const drafts = useUnsaved(edits);
  const files = useQuery(trpc.memory.list.queryOptions(place, { staleTime: 0 }));
  const idOf = (path: string): string => `${place.agentId} ${place.owner} ${path}`;

  const pickers = (
    <>
      {agents.length > 1 && (
        <Select
          aria-label={t("Agent")}
          value={place.agentId}
          onChange={({ target }) => setPlace({ ...place, agentId: target.value })}
        >
          {agents.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
      )}
      {isAdmin && (
        <Select
          aria-label={t("Workspace")}
          value={place.owner}
          onChange={({ target }) => setPlace({ ...place, owner: target.value as Place["owner"] })}
        >
          <option value="me">{t("My memory")}</option>
          <option value="agent">{t("The agent's own")}</option>
        </Select>
      )}
    </>
  );

  return (
    <Page title={t("Memory")} description={ABOUT[place.owner]} actions={pickers}>
      <Loaded query={files}>
        {(paths) => {
          const path = paths.find((each) => each === chosen) ?? paths[0] ?? "";
          return (
            <div className="grid gap-4 md:grid-cols-[13rem_1fr]">
              <nav
                aria-label={t("Files")}
                className="max-h-36 space-y-0.5 overflow-y-auto md:max-h-[32rem]"
              >
                {paths.map((each) => (
                  <button
                    key={each}
                    type="button"
                    aria-current={each === path || undefined}
                    onClick={() => setChosen(each)}
                    className="flex h-8 w-full items-center gap-2 rounded-lg px-2.5 text-sm text-soft -outline-offset-2 hover:text-ink aria-[current]:bg-wash aria-[current]:text-ink"
                  >
                    <FileText />
                    <span className="truncate">{each.replace("memory/", "")}</span>
                    {drafts[idOf(each)] && <span className="ml-auto text-xs">{t("Edited")}</span>}
                  </button>
                ))}
              </nav>
              <MemoryFileEditor
                key={idOf(path)}
                file={{ ...place, path }}
                draft={drafts[idOf(path)]}
                onDraft={(draft) => edits.set(idOf(path), draft)}
              />
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}
