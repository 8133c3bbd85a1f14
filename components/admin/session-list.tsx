"use client";

import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { uniqBy } from "es-toolkit";
import { CircleCheck, ListFilter, MessagesSquare, Search } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { codeOf, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { useKept } from "../lib/use-kept";
import { Filters } from "../review/filters";
import { forgetQueue } from "../review/queue";
import { SearchResults } from "../review/search-results";
import { SessionTable } from "../review/session-table";
import { FILTERS, type View, changeView, clearFilters, filterOf, useView } from "../review/view";
import { Button } from "../ui/button";
import { Form, Input, Options, Select } from "../ui/field";
import { Page } from "../ui/page";
import { Empty, Loaded, ShowMore } from "../ui/states";

const VIEWS = { "": t("Needs attention"), all: t("All sessions") };
const ORDERS = {
  "": t("Newest first"),
  cost: t("Highest cost"),
  tokens: t("Most tokens"),
  time: t("Most time"),
};

/** Some flags, and other admins' reviews, come with no event. */
const REFRESH_MS = 10_000;

const countFilters = (view: View): number => FILTERS.filter((name) => view[name]).length;

/** As for a filter on a person who has been erased. */
const isUnfit = (error: unknown): boolean =>
  codeOf(error) === "NOT_FOUND" || codeOf(error) === "BAD_REQUEST";

function NoRows({ view }: { view: View }): ReactNode {
  const clear = <Button onClick={clearFilters}>{t("Clear filters")}</Button>;
  const showAll = (
    <Button onClick={() => changeView({ view: "all" })}>{t("Show all sessions")}</Button>
  );
  const isFiltered = countFilters(view) > 0;
  if (view.view === "all") {
    return isFiltered ? (
      <Empty icon={MessagesSquare} title={t("No session fits these filters")} action={clear} />
    ) : (
      <Empty icon={MessagesSquare} title={t("No sessions yet")}>
        {t("They appear here as soon as someone starts one.")}
      </Empty>
    );
  }
  return isFiltered ? (
    <Empty icon={CircleCheck} title={t("No flagged session fits these filters")} action={showAll} />
  ) : (
    <Empty icon={CircleCheck} title={t("Nothing needs attention")} action={showAll}>
      {t(
        "A session appears here when a turn fails or loops, a reply gets a thumbs-down, and the like.",
      )}
    </Empty>
  );
}

function Rows({ view }: { view: View }): ReactNode {
  const list = useInfiniteQuery(
    trpc.sessions.list.infiniteQueryOptions(
      { ...filterOf(view), limit: 50 },
      {
        getNextPageParam: (page) => page.nextCursor,
        placeholderData: keepPreviousData,
        staleTime: 0,
        refetchInterval: ({ state }) => !isUnfit(state.error) && REFRESH_MS,
      },
    ),
  );
  if (isUnfit(list.error)) {
    const clear = (): void => (clearFilters(), changeView({ sort: "" }));
    return (
      <Empty
        icon={ListFilter}
        title={t("A filter no longer applies")}
        action={<Button onClick={clear}>{t("Clear filters")}</Button>}
      >
        {list.error?.message}
      </Empty>
    );
  }
  // A session's figures can move it to another page between two requests.
  const rows = uniqBy(list.data?.pages.flatMap((page) => page.sessions) ?? [], (row) => row.key);
  return (
    <>
      <Loaded query={list}>
        {() => (rows.length > 0 ? <SessionTable rows={rows} /> : <NoRows view={view} />)}
      </Loaded>
      <ShowMore list={list} label={t("Show more")} />
    </>
  );
}

function Browse({ view }: { view: View }): ReactNode {
  const [unfolded, setUnfolded] = useState(false);
  const count = countFilters(view);
  const select = (
    name: "view" | "sort",
    label: string,
    labels: Record<string, string>,
  ): ReactNode => (
    <Select
      aria-label={label}
      value={view[name] ?? ""}
      onChange={({ target }) => changeView({ [name]: target.value })}
      className="font-medium"
    >
      <Options labels={labels} />
    </Select>
  );
  return (
    <>
      <div className="space-y-2">
        <div className="grid grid-cols-2 gap-2 sm:grid-cols-4">
          {select("view", t("Show"), VIEWS)}
          {select("sort", t("Order"), ORDERS)}
          <Button
            icon={ListFilter}
            aria-expanded={unfolded}
            onClick={() => setUnfolded(!unfolded)}
            className="col-span-2 sm:hidden"
          >
            {t("Filters")}
            {count > 0 && ` (${count})`}
          </Button>
        </div>
        <div className={unfolded ? undefined : "max-sm:hidden"}>
          <Filters view={view} />
        </div>
      </div>
      <Rows view={view} />
    </>
  );
}

export function SessionList(): ReactNode {
  const view = useView();
  // Its words stay out of the address, and so out of the browser's history and proxies' logs.
  const [query, setQuery] = useKept("search-everyone", "");
  const [typed, setTyped] = useState(query);
  useEffect(forgetQueue, []);

  function type(text: string): void {
    setTyped(text);
    if (!text.trim()) setQuery("");
  }

  return (
    <Page
      title={t("Sessions")}
      description={t(
        "Everyone's conversations, live. Owners can see that you opened or searched theirs.",
      )}
    >
      <Form role="search" className="flex gap-2" onSubmit={() => setQuery(typed.trim())}>
        <Input
          type="search"
          aria-label={t("Search everyone's messages and errors")}
          placeholder={t("Search messages and errors")}
          autoComplete="off"
          value={typed}
          onChange={({ target }) => type(target.value)}
        />
        <Button type="submit" icon={Search}>
          <span className="max-sm:sr-only">{t("Search")}</span>
        </Button>
        {query && <Button onClick={() => type("")}>{t("Clear")}</Button>}
      </Form>
      {query ? <SearchResults query={query} /> : <Browse view={view} />}
    </Page>
  );
}
