import { FoldVertical } from "lucide-react";
import { type ReactNode, useDeferredValue } from "react";
import { Markdown } from "../markdown/markdown";
import type { Live } from "./live";
import { Marker } from "./marker";
import { Bubble, Thinking } from "./message";

/** The reply being written, and the messages that wait their turn. */
export function Activity({
  live: { running, compacting, draft, queued },
}: {
  live: Live;
}): ReactNode {
  const text = useDeferredValue(draft.text);
  return (
    <>
      {draft.thinking && <Thinking text={draft.thinking} />}
      {draft.text && (
        <div className="py-1">
          <Markdown text={text} />
        </div>
      )}
      {running && (
        <div className="flex h-8 items-center">
          <span className="h-1.5 w-5 animate-pulse rounded-xs bg-accent" />
        </div>
      )}
      {compacting && (
        <Marker>
          <FoldVertical className="-mr-1.5 size-3.5 animate-pulse text-accent" />
          Compacting in the background
        </Marker>
      )}
      {queued.map(({ runId, text }) => (
        <div key={runId} className="flex flex-col items-end gap-1 pt-2 text-soft">
          <Bubble text={text} />
          <span className="text-xs">Queued</span>
        </div>
      ))}
      <p role="status" className="sr-only">
        {running ? "The agent is replying." : ""}
      </p>
    </>
  );
}
