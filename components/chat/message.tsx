import clsx from "clsx";
import { ArrowRight, EyeOff, GitBranch, RotateCcw } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { MessageEntry, Stored } from "@/server/core/entries";
import type { AssistantMessage, UserMessage } from "@/server/core/messages";
import { formatTime } from "../lib/format";
import { Markdown } from "../markdown/markdown";
import { Button, IconButton } from "../ui/button";
import { CopyButton } from "../ui/copy";
import { Callout } from "../ui/states";
import { Attachments, isAttachment } from "./attachments";
import { type Part, textOf } from "./rows";
import { type Sought, useSought } from "./sought";
import { Sources } from "./sources";
import { Thinking } from "./thinking";
import { ToolRun } from "./tool-run";
import { useTranscript } from "./transcript-context";

const FOLD_AT = 1200;

interface Props<Message> {
  entry: Stored<MessageEntry>;
  message: Message;
}

interface FooterProps {
  entry: Stored;
  text: string;
  /** The model that wrote it. Missing for what a person said. */
  model?: string;
  onRetry?: () => void;
}

function Footer({ entry, text, model, onRetry }: FooterProps): ReactNode {
  const { fork, contextFrom } = useTranscript();
  const fromUser = model === undefined;
  return (
    <div
      className={clsx(
        "flex min-h-8 items-center gap-2 text-xs text-soft",
        fromUser && "flex-row-reverse",
      )}
    >
      {entry.seq < contextFrom && (
        <span
          className="flex items-center gap-1"
          title="The model now sees only a summary of this."
        >
          <EyeOff className="size-3.5" />
          Summarised
        </span>
      )}
      <div
        className={clsx(
          "flex min-w-0 items-center group-focus-within:opacity-100 group-hover:opacity-100",
          !onRetry && "pointer-fine:opacity-0",
          fromUser ? "flex-row-reverse" : "first:-ml-2",
        )}
      >
        <CopyButton label="Copy message" text={text} />
        {onRetry && <IconButton label="Retry" icon={RotateCcw} onClick={onRetry} />}
        {fork && (
          <IconButton label="Fork from here" icon={GitBranch} onClick={() => fork(entry.id)} />
        )}
        <span className="truncate px-1.5 max-sm:hidden">
          {formatTime(entry.timestamp)}
          {model && ` · ${model}`}
        </span>
      </div>
    </div>
  );
}

export function Bubble({ text, sought }: { text: string; sought?: Sought }): ReactNode {
  // A search that leads here unfolds it, whatever the reader chose before.
  const [choice, setChoice] = useState<{ whole: boolean; sought?: Sought }>({ whole: false });
  if (sought && sought !== choice.sought) setChoice({ whole: true, sought });
  const { whole } = choice;
  const long = text.length > FOLD_AT;
  return (
    <div className="max-w-[88%] rounded-2xl rounded-br-md bg-wash px-4 py-2.5">
      <p dir="auto" className="wrap-anywhere whitespace-pre-wrap">
        {long && !whole ? `${text.slice(0, FOLD_AT * 0.6)}…` : text}
      </p>
      {long && (
        <button
          onClick={() => setChoice({ whole: !whole, sought })}
          className="mt-1 text-sm font-medium text-accent"
        >
          {whole ? "Show less" : "Show all"}
        </button>
      )}
    </div>
  );
}

export function UserMessageView({ entry, message }: Props<UserMessage>): ReactNode {
  const { namesAuthors } = useTranscript();
  const sought = useSought(entry.id);
  const text = textOf(message.content.filter((block) => !isAttachment(block)));
  const author = message.synthetic ? "Automatic message" : namesAuthors && message.author?.name;
  return (
    <div className="group flex flex-col items-end pt-2">
      {author && (
        <p className="mb-1 max-w-full truncate px-1 text-xs font-medium text-soft">{author}</p>
      )}
      <Attachments entry={entry} className="mb-1.5 justify-end" />
      {text && <Bubble text={text} sought={sought} />}
      <Footer entry={entry} text={text} />
    </div>
  );
}

/** What the viewer can do with the newest reply, once its turn is over. */
export interface ReplyActions {
  retry: () => void;
  continue: () => void;
}

interface ReplyProps extends Props<AssistantMessage> {
  parts: Part[];
  running: boolean;
  actions?: ReplyActions;
}

export function Reply({ entry, message, parts, running, actions }: ReplyProps): ReactNode {
  const { content, stopReason, errorMessage } = message;
  const text = textOf(content);
  const retry = actions && (
    <Button size="sm" icon={RotateCcw} onClick={actions.retry}>
      {" "}
      Retry{" "}
    </Button>
  );
  const goOn = actions && (
    <Button size="sm" icon={ArrowRight} onClick={actions.continue}>
      {" "}
      Continue{" "}
    </Button>
  );
  return (
    <div className="group">
      {parts.map((part, index) => {
        if (part.type === "thinking") return <Thinking key={index} text={part.thinking} />;
        if (part.type === "run")
          return <ToolRun key={index} steps={part.steps} running={running} />;
        return (
          <div key={index} className="py-1">
            <Markdown text={part.text} />
          </div>
        );
      })}
      <div className="py-1 empty:hidden">
        {stopReason === "error" && (
          <Callout tone="danger" action={retry}>
            <p className="whitespace-pre-line">{errorMessage ?? "The model failed to answer."}</p>
          </Callout>
        )}
        {stopReason === "aborted" && <Callout action={retry}>This reply was stopped.</Callout>}
        {stopReason === "length" && (
          <Callout tone="warning" action={goOn}>
            This reply was cut off at the model&apos;s output limit.
          </Callout>
        )}
      </div>
      {message.sources && <Sources sources={message.sources} />}
      {text && stopReason !== "toolUse" && (
        <Footer
          entry={entry}
          text={text}
          model={message.model}
          onRetry={stopReason === "stop" ? actions?.retry : undefined}
        />
      )}
    </div>
  );
}
