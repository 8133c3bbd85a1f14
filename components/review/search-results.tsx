import { useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useReviewAccess } from "../chat/review-notice";
import { seek } from "../chat/sought";
import { client } from "../lib/api";
import { t } from "../lib/i18n";
import { entryPath, reviewPath } from "../lib/sessions";
import { Hit } from "../palette/hit";
import { Empty, Loaded } from "../ui/states";

const LIMIT = 50;

export function SearchResults({ query }: { query: string }): ReactNode {
  const isOpen = (useReviewAccess() ?? "open") === "open";
  const search = useQuery({
    queryKey: ["search-everyone", query],
    queryFn: () =>
      client.sessions.search.query({ query, everyone: true, includeTools: true, limit: LIMIT }),
    // Each search is recorded, so none is made that the admin did not ask for.
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <Loaded query={search}>
      {({ results }) =>
        results.length === 0 ? (
          <Empty icon={SearchX} title={t("No message or error matches")}>
            {t("Incognito threads are searched only from their own screen.")}{" "}
            {!isOpen && t("Private threads that you may not read are left out.")}
          </Empty>
        ) : (
          <div className="space-y-2">
            <p role="status" className="text-sm text-soft">
              {t(
                "{isCut, select, true {The best {limit} matches} other {Matches}} in all sessions{isOpen, select, true {} other { that you may read}}, flagged or not.",
                { isCut: results.length === LIMIT, limit: LIMIT, isOpen },
              )}
            </p>
            <ul
              aria-label={t("Matches")}
              className="divide-y overflow-hidden rounded-xl border bg-raised"
            >
              {results.map((hit) => (
                <li key={entryPath(hit)}>
                  <Link
                    href={entryPath(hit, reviewPath)}
                    prefetch={false}
                    onClick={() => seek({ entryId: hit.entryId, snippet: hit.snippet, query })}
                    className="block px-4 py-2.5 text-sm -outline-offset-2 hover:bg-wash/50"
                  >
                    <Hit hit={hit} query={query} />
                  </Link>
                </li>
              ))}
            </ul>
          </div>
        )
      }
    </Loaded>
  );
}
