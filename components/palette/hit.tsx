import type { ReactNode } from "react";
import type { Outputs } from "../lib/api";
import { t } from "../lib/i18n";
import { RelativeTime } from "../ui/time";
import { highlight } from "./highlight";

interface Props {
  hit: Outputs["sessions"]["search"]["results"][number];
  query: string;
}

/** A message that a search found, under its thread's title. */
export function Hit({ hit, query }: Props): ReactNode {
  return (
    <>
      <p className="flex justify-between gap-3 text-xs whitespace-nowrap text-soft">
        <span className="truncate font-medium">{hit.label ?? t("Untitled")}</span>
        <RelativeTime time={hit.timestamp} />
      </p>
      <p className="mt-0.5 line-clamp-2 wrap-anywhere">
        {highlight(hit.snippet, query).map(({ text, marked }, index) =>
          marked ? <mark key={index}>{text}</mark> : text,
        )}
      </p>
    </>
  );
}
