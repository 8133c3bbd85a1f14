"use client";

import { useInfiniteQuery, useMutation } from "@tanstack/react-query";
import { Gavel, Trash } from "lucide-react";
import { type ReactNode, useState } from "react";
import { OnHold } from "../holds/badge";
import { HoldThread } from "../holds/hold-dialog";
import { LIVE, type Outputs, queryClient, showError, trpc } from "../lib/api";
import { plural } from "../lib/format";
import { titleOf } from "../lib/sessions";
import { useMe } from "../shell/me";
import { reportBatch } from "../threads/batch";
import { Button, IconButton } from "../ui/button";
import { FormDialog } from "../ui/dialog";
import { Switch } from "../ui/field";
import { List, ListItem } from "../ui/list";
import { Page } from "../ui/page";
import { Empty, Loaded, ShowOlder } from "../ui/states";
import { RelativeTime } from "../ui/time";

type Item = Outputs["bin"]["list"]["items"][number];

/** As many as one request takes. */
const PAGE = 200;

const refresh = (): Promise<void> => queryClient.invalidateQueries(trpc.bin.pathFilter());

function Purge({ items, onClose }: { items: Item[]; onClose: () => void }): ReactNode {
  const purge = useMutation(
    trpc.bin.purge.mutationOptions({
      async onSuccess(result) {
        reportBatch(result, "deleted for good");
        await refresh();
        onClose();
      },
    }),
  );
  const [only, second] = items;
  const what = only && !second ? `“${titleOf(only.session)}”` : plural(items.length, "thread");
  return (
    <FormDialog
      danger
      title={`Delete ${what} for good?`}
      description="Messages, files and archives go, and nobody can bring them back. Forks, the agent's memory notes, backups and what the model's provider keeps are not touched."
      action="Delete for good"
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
  return (
    <ListItem
      title={
        <>
          {title}
          {session.owner && session.owner !== username && (
            <span className="font-normal text-soft">of {session.owner}</span>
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
            Restore
          </Button>
          {isAdmin && !session.onHold && (
            <IconButton
              label={`Place a hold on ${title}`}
              icon={Gavel}
              onClick={() => setHolding(true)}
            />
          )}
          <IconButton
            label={`Delete ${title} for good`}
            icon={Trash}
            disabled={session.onHold}
            onClick={onPurge}
          />
        </>
      }
    >
      Deleted <RelativeTime time={binnedAt} />
      {binnedBy !== username && ` by ${binnedBy}`} ·{" "}
      {session.onHold ? (
        "Stays until an admin releases the hold"
      ) : (
        <>
          Goes for good <RelativeTime time={goesAt} />
        </>
      )}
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
      title="Bin"
      description="A deleted thread can be restored for 30 days. While it is here, nobody can open it or search it."
      actions={
        <>
          {isAdmin && (
            <Switch checked={everyone} onChange={setEveryone}>
              Everyone's
            </Switch>
          )}
          <Button
            variant="danger"
            disabled={free.length === 0}
            onClick={() => setPurging(free.slice(0, PAGE))}
          >
            {isAll ? "Empty bin" : `Delete the first ${Math.min(PAGE, free.length)}`}
          </Button>
        </>
      }
    >
      <Loaded query={list}>
        {() =>
          items.length === 0 ? (
            <Empty icon={Trash} title="The bin is empty" />
          ) : (
            <List label="Deleted threads">
              {items.map((item) => (
                <Row key={item.key} item={item} onPurge={() => setPurging([item])} />
              ))}
            </List>
          )
        }
      </Loaded>
      <ShowOlder list={list} />
      {purging && <Purge items={purging} onClose={() => setPurging(undefined)} />}
    </Page>
  );
}
