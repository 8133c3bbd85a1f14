import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { uniqBy } from "es-toolkit";
import { HatGlasses, LoaderCircle, MessageSquare, Search } from "lucide-react";
import { useParams, usePathname } from "next/navigation";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { seek } from "../chat/sought";
import { type SessionRow, client, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { cachedSession, entryPath, reviewPath, threadPath, titleOf } from "../lib/sessions";
import { useNavigate } from "../shell/navigation";
import { type Action, useThreadActions } from "../threads/actions";
import { CENTERED, Modal, ModalTitle } from "../ui/dialog";
import { useGlobalCommands } from "./commands";
import { fold } from "./highlight";
import { Hit } from "./hit";

const ITEM = "cursor-pointer rounded-lg px-3 py-2 text-sm data-[selected=true]:bg-wash";

type Item = Action & { id?: string; hint?: string };

interface GroupProps {
  query: string;
  onRun: (run: () => void) => void;
}

function Heading({ children }: { children: string }): ReactNode {
  return <p className="px-3 pt-2.5 pb-1 text-xs font-medium text-soft">{children}</p>;
}

function Actions({
  heading,
  actions,
  query,
  onRun,
}: GroupProps & { heading: string; actions: Item[] }): ReactNode {
  const found = actions.filter(({ name }) => fold(name).includes(fold(query)));
  if (found.length === 0) return null;
  return (
    <Command.Group heading={<Heading>{heading}</Heading>}>
      {found.map(({ name, id = name, icon: Icon, hint, run }) => (
        <Command.Item
          key={id}
          value={`${heading} ${id}`}
          onSelect={() => onRun(run)}
          className={`${ITEM} flex items-center gap-2.5`}
        >
          <Icon className="text-soft" />
          <span className="truncate">{name}</span>
          {hint && <span className="ml-auto text-xs text-soft">{hint}</span>}
        </Command.Item>
      ))}
    </Command.Group>
  );
}

function ThreadActions({ session, ...props }: GroupProps & { session: SessionRow }): ReactNode {
  return <Actions heading={t("This thread")} actions={useThreadActions(session)} {...props} />;
}

function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), 120);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

export function Palette(props: { typedAhead: string; onClose: () => void }): ReactNode {
  const { typedAhead, onClose } = props;
  const navigate = useNavigate();
  const session = cachedSession(decodeURIComponent(useParams<{ key?: string }>().key ?? ""));
  const [typed, setTyped] = useState(typedAhead);
  const query = typed.trim();
  const settled = useSettled(query);
  const path = usePathname();
  const reviewing = Boolean(session) && path.startsWith(reviewPath(""));
  // An incognito thread, or someone else's, is found only by a search of that thread alone.
  const key = session?.incognito || reviewing ? session?.key : undefined;
  const search = useQuery({
    queryKey: ["search", key, reviewing, settled],
    // Both arrive at once, so that the list does not shift under the selection.
    async queryFn({ signal }) {
      const input = { query: settled, limit: 20 };
      const [{ results }, { sessions }] = await Promise.all([
        client.sessions.search.query(
          { ...input, key, prefix: true, includeTools: reviewing },
          { signal },
        ),
        client.sessions.searchTitles.query(input, { signal }),
      ]);
      return { results, sessions };
    },
    enabled: settled !== "",
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const hits = (query && search.data?.results) || [];
  const searching = settled !== query || search.isFetching;

  // The newest threads match as one types. The others follow with the search.
  const recent = useQuery(trpc.sessions.list.queryOptions({ limit: 200 }));
  const titled = recent.data?.sessions.filter((row) => fold(titleOf(row)).includes(fold(query)));
  const older = (settled === query && !search.isPlaceholderData && search.data?.sessions) || [];
  const rows = uniqBy([...(titled ?? []).slice(0, 5), ...older], (row) => row.key);
  const threads = rows.map((row) => ({
    id: row.key,
    name: titleOf(row),
    hint: row.archived ? t("Archived") : undefined,
    icon: row.incognito ? HatGlasses : MessageSquare,
    run: () => navigate(threadPath(row.key)),
  }));

  const commands = useGlobalCommands();

  // When several items go at once, cmdk can leave one of those selected, and Enter does nothing.
  const list = useRef<HTMLDivElement>(null);
  const [selected, setSelected] = useState("");
  useEffect(() => {
    const items = list.current?.querySelectorAll<HTMLElement>("[cmdk-item]") ?? [];
    const values = [...items].map(({ dataset }) => dataset.value);
    if (!values.includes(selected)) setSelected(values[0] ?? "");
  }, [selected, query, search.data, recent.data]);

  function onRun(run: () => void): void {
    onClose();
    // After the focus has gone back, so that a dialog can take it.
    setTimeout(() => setTimeout(run));
  }

  return (
    <Modal onClose={onClose} className={`${CENTERED} max-w-xl overflow-hidden`}>
      <ModalTitle className="sr-only">{t("Search and commands")}</ModalTitle>
      <Command
        label={t("Search")}
        shouldFilter={false}
        vimBindings={false}
        loop
        value={selected}
        onValueChange={setSelected}
      >
        <div className="flex items-center gap-3 border-b px-4.5 text-soft">
          {searching ? <LoaderCircle className="animate-spin" /> : <Search />}
          <Command.Input
            // Before the dialog can focus it, which would select what was typed ahead.
            autoFocus
            value={typed}
            onValueChange={setTyped}
            placeholder={
              key
                ? session?.incognito
                  ? t("Search this incognito thread, or run a command")
                  : t("Search this thread, or run a command")
                : t("Search titles and messages, or run a command")
            }
            className="h-13 min-w-0 flex-1 text-ink outline-none"
          />
        </div>
        <Command.List
          ref={list}
          label={t("Suggestions")}
          className="max-h-[min(28rem,60dvh)] scroll-py-8 overflow-y-auto p-1.5 empty:hidden"
        >
          {/* The first item to appear is the one that Enter runs, so the others wait for the threads. */}
          {!recent.isPending && (
            <>
              <Actions heading={t("Threads")} actions={threads} query="" onRun={onRun} />
              {session && <ThreadActions session={session} query={query} onRun={onRun} />}
              <Actions heading={t("Commands")} actions={commands} query={query} onRun={onRun} />
            </>
          )}
          {hits.length > 0 && (
            <Command.Group heading={<Heading>{t("Messages")}</Heading>}>
              {hits.map((hit) => (
                <Command.Item
                  key={entryPath(hit)}
                  value={entryPath(hit)}
                  onSelect={() =>
                    onRun(() => {
                      seek({ entryId: hit.entryId, snippet: hit.snippet, query: settled });
                      navigate(entryPath(hit, reviewing ? reviewPath : threadPath));
                    })
                  }
                  className={ITEM}
                >
                  <Hit hit={hit} query={settled} />
                </Command.Item>
              ))}
            </Command.Group>
          )}
        </Command.List>
        {query && !searching && hits.length === 0 && (
          <p role="status" className="px-4 pt-3 pb-6 text-center text-sm text-soft">
            {search.error?.message ?? t("No message matches. Try fewer or other words.")}
          </p>
        )}
      </Command>
    </Modal>
  );
}
