import clsx from "clsx";
import { ArrowUp, Paperclip, Square, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { IconButton } from "../ui/button";
import { Callout } from "../ui/states";
import { useCommands } from "./commands";
import {
  type Draft,
  EMPTY,
  changeDraft,
  isEmpty,
  mayBeIncognito,
  returnDraft,
  useDraft,
} from "./draft";
import { FileChips } from "./file-chips";
import { toUpload } from "./files";
import { useFileDrop } from "./use-file-drop";

interface Props {
  draftId: string;
  placeholder: string;
  commandsBelow?: boolean;
  /** If this rejects, the draft comes back with the reason. */
  onSend: (draft: Draft) => Promise<unknown>;
  onStop?: () => void;
  /** Controls beside the send button. */
  children: ReactNode;
}

export function Composer(props: Props): ReactNode {
  const { draftId, placeholder, commandsBelow, onSend, onStop, children } = props;
  const draft = useDraft(draftId);
  const setDraft = (change: (draft: Draft) => Draft): void => changeDraft(draftId, change);
  const [problem, setProblem] = useState<string>();
  const input = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const setText = (text: string): void => setDraft((before) => ({ ...before, text }));
  const commands = useCommands(draft.text, setText);
  const dragging = useFileDrop((files) => void attach(files));
  const empty = isEmpty(draft);

  useLayoutEffect(() => {
    if (!input.current) return;
    input.current.style.height = "0";
    input.current.style.height = `${input.current.scrollHeight}px`;
  }, [draft.text]);

  async function attach(chosen: File[]): Promise<void> {
    setProblem(undefined);
    const attached = [...draft.files];
    for (const file of chosen) {
      try {
        const upload = await toUpload(file, attached);
        attached.push(upload);
        setDraft((before) => ({ ...before, files: [...before.files, upload] }));
      } catch (error) {
        setProblem((error as Error).message);
      }
    }
    input.current?.focus();
  }

  function send(): void {
    if (empty) return;
    setProblem(undefined);
    setDraft(() => EMPTY);
    input.current?.focus();
    onSend(draft).catch((error: Error) => {
      setProblem(error.message);
      returnDraft(draftId, draft);
    });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing || commands.onKeyDown(event)) return;
    if (event.key === "Escape") onStop?.();
    if (event.key !== "Enter" || event.shiftKey) return;
    // A phone's keyboard has no other way to start a line.
    if (matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    send();
  }

  const dismiss = (
    <IconButton
      label="Dismiss"
      icon={X}
      className="size-7!"
      onClick={() => setProblem(undefined)}
    />
  );
  return (
    <div className="space-y-2">
      {problem && (
        <Callout tone="danger" action={dismiss}>
          {problem}
        </Callout>
      )}
      <div
        className={clsx(
          "relative rounded-2xl border bg-raised shadow-card has-[textarea:focus]:border-accent/60",
          dragging && "outline-2 outline-accent outline-dashed",
        )}
      >
        <div
          className={clsx(
            "absolute inset-x-0 z-10 my-2",
            commandsBelow ? "top-full" : "bottom-full",
          )}
        >
          {commands.list}
        </div>
        {draft.files.length > 0 && (
          <FileChips
            files={draft.files}
            onRemove={(file) =>
              setDraft((d) => ({ ...d, files: d.files.filter((f) => f !== file) }))
            }
          />
        )}
        <textarea
          ref={input}
          aria-label="Message"
          autoFocus
          dir="auto"
          // Without this, browsers save the field to disk with the tab.
          autoComplete="off"
          // Some spelling checkers send the text to their maker.
          spellCheck={!mayBeIncognito(draftId)}
          placeholder={dragging ? "Drop images or text files" : placeholder}
          value={draft.text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
          onPaste={({ clipboardData: { files, types } }) => {
            // Office programs put a picture of the copied text beside the text.
            if (!types.includes("text/plain")) void attach([...files]);
          }}
          className="block max-h-[40dvh] min-h-13 w-full resize-none px-4 pt-3.5 pb-1 outline-none max-sm:text-[16px]"
          {...commands.aria}
        />
        <div className="flex items-center gap-1 p-2">
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            autoComplete="off"
            onChange={({ target }) => {
              void attach([...(target.files ?? [])]);
              target.value = "";
            }}
          />
          <IconButton
            label="Attach files"
            icon={Paperclip}
            onClick={() => picker.current?.click()}
          />
          <div className="flex min-w-0 flex-1 items-center justify-between gap-1">{children}</div>
          {onStop && (
            <IconButton label="Stop" variant="secondary" onClick={onStop}>
              <Square className="size-3 fill-current" />
            </IconButton>
          )}
          {!(onStop && empty) && (
            <IconButton
              label="Send"
              variant="primary"
              icon={ArrowUp}
              disabled={empty}
              onClick={send}
            />
          )}
        </div>
      </div>
    </div>
  );
}
