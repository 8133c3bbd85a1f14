import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ModelHealth } from "@/server/admin/health";
import { queryClient, trpc } from "../lib/api";
import { plural } from "../lib/format";
import { OFFLINE } from "../models/providers";
import { TestResult } from "../models/test-result";
import { Button } from "../ui/button";
import { ListItem } from "../ui/list";
import { RelativeTime } from "../ui/time";
import { ICONS, link } from "./finding";

interface Props {
  model: ModelHealth;
  /** Given for the default model. */
  fallbacks?: string[];
}

export function ModelHealthItem({ model: { ref, last }, fallbacks }: Props): ReactNode {
  const test = useMutation(
    trpc.models.test.mutationOptions({
      onSettled: () => queryClient.invalidateQueries(trpc.gateway.health.queryFilter()),
    }),
  );
  if (ref === OFFLINE) {
    return (
      <ListItem
        lead={ICONS.warn}
        title="No language model is connected"
        actions={link("/admin/models", "Connect")}
      >
        Replies only quote the conversation back.
      </ListItem>
    );
  }
  const failing = fallbacks ? ICONS.critical : ICONS.warn;
  return (
    <ListItem
      lead={last ? (last.cause ? failing : ICONS.ok) : ICONS.info}
      title={
        last?.cause
          ? `The ${fallbacks ? "default " : ""}model ${ref} ${last.cause}`
          : `The default model is ${ref}`
      }
      actions={
        <div className="flex gap-1 max-sm:flex-col">
          {(!last || last.cause) && (
            <Button size="sm" busy={test.isPending} onClick={() => test.mutate({ ref })}>
              Test
            </Button>
          )}
          {link("/admin/models", "Models")}
        </div>
      }
    >
      {last ? (
        <>
          {last.cause ? `${plural(last.failures, "call")} failed, the last ` : "It answered "}
          <RelativeTime time={last.at} />.
        </>
      ) : (
        "It has not been called since the gateway started, or its settings changed."
      )}{" "}
      {fallbacks &&
        (fallbacks.length > 0
          ? `It falls back to ${fallbacks.join(", then ")}.`
          : "It has no fallback.")}
      {(!last || last.cause) && (
        <div className="mt-2 empty:hidden">
          <TestResult test={test} />
        </div>
      )}
    </ListItem>
  );
}
