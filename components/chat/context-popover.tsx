import { useQuery } from "@tanstack/react-query";
import { FoldVertical } from "lucide-react";
import type { ReactNode } from "react";
import type { Worded } from "@/server/core/phrase";
import type { Breakdown } from "@/server/context/breakdown";
import { type SessionRow, client } from "../lib/api";
import { formatCompact, formatCount } from "../lib/format";
import { t } from "../lib/i18n";
import { useCompact } from "../threads/actions";
import { Button } from "../ui/button";
import { FLOATING } from "../ui/menu";
import { radix } from "../ui/overlays";
import { percentOf } from "../ui/ring";
import { Loaded } from "../ui/states";
import { Pins } from "./pins";

const PARTS = [
  ["system", t("System prompt"), "bg-soft"],
  ["tools", t("Tools"), "bg-edge"],
  ["summary", t("Summary"), "bg-accent/35"],
  ["ledger", t("Ledger"), "bg-accent/65"],
  ["messages", t("Recent messages"), "bg-accent"],
] as const;

function Parts({ context }: { context: Worded<Breakdown> }): ReactNode {
  const { total, window, threshold } = context;
  const line = (name: string, tokens: number, swatch: string): ReactNode => (
    <div key={name} className="flex justify-between">
      <dt className="flex items-center gap-2">
        <span className={`size-2 rounded-xs ${swatch}`} />
        {name}
      </dt>
      <dd className="text-soft">{formatCount(tokens)}</dd>
    </div>
  );
  return (
    <div className="space-y-3 p-4 tabular-nums">
      <p className="flex justify-between">
        <span className="font-semibold">{t("Next request")}</span>
        <span className="text-soft">
          {t("{total, number} of {window, number} tokens", { total, window })}
        </span>
      </p>
      <div className="relative flex h-2 overflow-hidden rounded-full bg-wash">
        {PARTS.map(([part, , swatch]) => (
          <span
            key={part}
            className={swatch}
            style={{ width: `${(100 * context[part]) / window}%` }}
          />
        ))}
        <span
          className="absolute h-full w-px bg-ink"
          style={{ left: `${percentOf(threshold, window)}%` }}
        />
      </div>
      <dl className="space-y-1">
        {PARTS.map(([part, name, swatch]) => line(name, context[part], swatch))}
        {line(t("Room left"), Math.max(0, window - total), "border border-edge")}
      </dl>
    </div>
  );
}

function Details({ session }: { session: SessionRow }): ReactNode {
  const { key, updatedAt } = session;
  const context = useQuery({
    queryKey: ["context", key, updatedAt],
    queryFn: () => client.sessions.context.query({ key }),
    placeholderData: (before) => before,
    gcTime: 0,
  });
  const compact = useCompact(key);
  return (
    <>
      <Loaded query={context}>{(data) => <Parts context={data} />}</Loaded>
      <Pins session={session} />
      {session.rights.includes("operate") && (
        <div className="flex items-center justify-between gap-3 px-4 py-3 text-xs text-soft">
          <span>
            {context.data &&
              t("Compacts by itself at {threshold}", {
                threshold: formatCompact(context.data.threshold),
              })}
          </span>
          <Button size="sm" icon={FoldVertical} {...compact} className="text-ink">
            {t("Compact now")}
          </Button>
        </div>
      )}
    </>
  );
}

/** Open from the start, since it is drawn when its button is first pressed. */
export function ContextPopover(props: { session: SessionRow; trigger: ReactNode }): ReactNode {
  const { session, trigger } = props;
  const { Popover } = radix();
  return (
    <Popover.Root defaultOpen>
      <Popover.Trigger asChild>{trigger}</Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label={t("Context")}
          side="top"
          align="end"
          sideOffset={8}
          collisionPadding={8}
          // The popover itself, since a focused field would raise a phone's keyboard over it.
          onOpenAutoFocus={(event) => {
            event.preventDefault();
            (event.target as HTMLElement).focus();
          }}
          className={`${FLOATING} max-h-(--radix-popper-available-height) w-84 divide-y overflow-y-auto text-sm`}
        >
          <Details session={session} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
