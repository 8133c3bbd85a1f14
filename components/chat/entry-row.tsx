import clsx from "clsx";
import type { ReactNode } from "react";
import { CompactionMarker } from "./compaction-marker";
import { Reply, type ReplyActions, UserMessageView } from "./message";
import { Notice } from "./notice";
import type { Row, ToolResult } from "./rows";
import { ToolCall } from "./tool-call";
import { useTranscript } from "./transcript-context";

interface Props {
  row: Row;
  running: boolean;
  actions?: ReplyActions;
}

export function EntryRow({
  row: { entry, parts, versions, links },
  running,
  actions,
}: Props): ReactNode {
  const { contextFrom } = useTranscript();
  if (entry.type === "compaction") return <CompactionMarker entry={entry} />;
  if (entry.type === "notice") return <Notice entry={entry} />;
  if (entry.type === "custom") return null;

  const { message } = entry;
  return (
    <div
      className={clsx(
        entry.seq < contextFrom && "-ml-3 border-l border-dashed border-edge pl-[11px]",
      )}
    >
      {message.role === "user" && <UserMessageView {...{ entry, message, versions }} />}
      {message.role === "assistant" && (
        <Reply {...{ entry, message, versions, parts, links, running, actions }} />
      )}
      {message.role === "toolResult" && <ToolCall result={entry as ToolResult} />}
    </div>
  );
}
