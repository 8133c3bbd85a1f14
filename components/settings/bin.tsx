"use client";

import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Gavel, Trash } from "lucide-react";
import { type ReactNode, useState } from "react";
import { OnHold } from "../holds/badge";
import { HoldThread } from "../holds/hold-dialog";
import { LIVE, type Outputs, queryClient, showError, trpc } from "../lib/api";
import { rich, t } from "../lib/i18n";
import { titleOf } from "../lib/sessions";
import { useMe } from "../shell/me";
import { reportBatch } from "../threads/batch";
import { Button, IconButton } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { Switch } from "../ui/field";
import { List, ListItem } from "../ui/list";
import { Page } from "../ui/page";
import { Empty, Loaded, ShowMore } from "../ui/states";
import { RelativeTime } from "../ui/time";

type Item = Outputs["bin"]["list"]["items"][number];

/** As many as one request takes. */
const PAGE = 200;

const refresh = (): Promise<void> => queryClient.invalidateQueries(trpc.bin.pathFilter());

function Purge({ items, onClose }: { items: Item[]; onClose: () => void }): ReactNode {
  const purge = useMutation(
    trpc.bin.purge.mutationOptions({
      async onSuccess(result) {
        reportBatch(result, "purged");
        await refresh();
        onClose();
      },
    }),
  );
  const [only, second] = items;
  const what =
    only && !second
      ? `“${titleOf(only.session)}”`
      : t("{count, plural, one {# thread} other {# threads}}", { count: items.length });
  return (
    <FormDialog
      danger
      title={t("Delete {what} for good?", { what })}
      description={t(
        "Messages, files and archives go, and nobody can bring them back. Forks, the agent's memory notes, backups and what the model's provider keeps are not touched.",
      )}
      action={t("Delete for good")}
      state={purge}
      onClose={onClose}
      onSubmit={() => purge.mutate({ keys: items.map(({ key }) => key) })}
    />
  );
}

function Row({ item, onPurge }: { item: Item; onPurge: () => void }): ReactNode {
  const { key, session, binnedAt, binnedBy, goesAt } = item;
  const { username, isAdmin } = useMe();
  const [holding, setHolding] = useState(false);
  const restore = useMutation(
    trpc.bin.restore.mutationOptions({
      onSuccess: (result) => reportBatch(result, "restored"),
      onError: showError,
      onSettled: refresh,
    }),
  );
  const title = titleOf(session);
  const time = <RelativeTime time={binnedAt} />;
  return (
    <ListItem
      title={
        <>
          {title}
          {session.owner && session.owner !== username && (
            <span className="font-normal text-soft">
              {t("of {owner}", { owner: session.owner })}
            </span>
          )}
          {session.onHold && <OnHold />}
        </>
      }
      actions={
        <>
          <Button
            size="sm"
            busy={restore.isPending}
            onClick={() => restore.mutate({ keys: [key] })}
          >
            {t("Restore")}
          </Button>
          {isAdmin && !session.onHold && (
            <IconButton
              label={t("Place a hold on {title}", { title })}
              icon={Gavel}
              onClick={() => setHolding(true)}
            />
          )}
          <IconButton
            label={t("Delete {title} for good", { title })}
            icon={Trash}
            disabled={session.onHold}
            onClick={onPurge}
          />
        </>
      }
    >
      {binnedBy === username
        ? rich("Deleted {time}", { time })
        : rich("Deleted {time} by {binnedBy}", { time, binnedBy })}{" "}
      ·{" "}
      {session.onHold
        ? t("Stays until an admin releases the hold")
        : rich("Goes for good {time}", { time: <RelativeTime time={goesAt} /> })}
      {holding && <HoldThread session={session} binKey={key} onClose={() => setHolding(false)} />}
    </ListItem>
  );
}

export function Bin(): ReactNode {
  const { isAdmin } = useMe();
  const [everyone, setEveryone] = useState(false);
  const [purging, setPurging] = useState<Item[]>();
  const list = useInfiniteQuery(
    trpc.bin.list.infiniteQueryOptions(
      { everyone: everyone && isAdmin, limit: PAGE },
      { getNextPageParam: (page) => page.nextCursor, ...LIVE },
    ),
  );
  const items = list.data?.pages.flatMap((page) => page.items) ?? [];
  const free = items.filter(({ session }) => !session.onHold);
  const isAll = !list.hasNextPage && free.length <= PAGE;
  return (
    <Page
      title={t("Bin")}
      description={t(
        "A deleted thread can be restored for 30 days. While it is here, nobody can open it or search it.",
      )}
      actions={
        <>
          {isAdmin && (
            <Switch checked={everyone} onChange={setEveryone}>
              {t("Everyone's")}
            </Switch>
          )}
          <Button
            variant="danger"
            disabled={free.length === 0}
            onClick={() => setPurging(free.slice(0, PAGE))}
          >
            {isAll
              ? t("Empty bin")
              : t("Delete the first {page}", { page: Math.min(PAGE, free.length) })}
          </Button>
        </>
      }
    >
      <Loaded query={list}>
        {() =>
          items.length === 0 ? (
            <Empty icon={Trash} title={t("The bin is empty")} />
          ) : (
            <List label={t("Deleted threads")}>
              {items.map((item) => (
                <Row key={item.key} item={item} onPurge={() => setPurging([item])} />
              ))}
            </List>
          )
        }
      </Loaded>
      <ShowMore list={list} />
      {purging && <Purge items={purging} onClose={() => setPurging(undefined)} />}
    </Page>
  );
}
