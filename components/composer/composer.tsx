import clsx from "clsx";
import { ArrowUp, Paperclip, Square, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef } from "react";
import { toast } from "sonner";
import { t } from "../lib/i18n";
import { useNavigate } from "../shell/navigation";
import { IconButton } from "../ui/button";
import { FilePicker } from "../ui/field";
import { Callout } from "../ui/states";
import { useCommands } from "./commands";
import { type Draft, attachFiles, changeDraft, isEmpty, mayBeIncognito, useDraft } from "./draft";
import { FileChips } from "./file-chips";
import { isSendKey } from "./keys";
import { submitDraft } from "./sending";
import { useFileDrop } from "./use-file-drop";
import { useFitHeight } from "./use-fit-height";

interface Props {
  draftId: string;
  placeholder: string;
  commandsBelow?: boolean;
  /** If this rejects, the draft comes back with the reason. */
  onSend: (draft: Draft) => Promise<unknown>;
  /** Typing goes on, and sending has to wait. */
  busy?: boolean;
  onStop?: () => void;
  /** Controls beside the send button. */
  children: ReactNode;
}

const END = 2 ** 30;

export function Composer(props: Props): ReactNode {
  const { draftId, placeholder, commandsBelow, busy, onSend, onStop, children } = props;
  const draft = useDraft(draftId);
  const { problem } = draft;
  const setDraft = (change: (draft: Draft) => Draft): void =>
    changeDraft(draftId, (before) => ({ ...change(before), idempotencyKey: undefined }));
  const setProblem = (problem?: string): void =>
    changeDraft(draftId, (before) => ({ ...before, problem }));
  const input = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const setText = (text: string): void => setDraft((before) => ({ ...before, text }));
  const commands = useCommands(draft.text, setText);
  const dragging = useFileDrop((files) => attach(files));
  const navigate = useNavigate();
  const empty = isEmpty(draft);

  // Typing goes on where it left off.
  useLayoutEffect(() => input.current?.setSelectionRange(END, END), []);

  useFitHeight(input, draft.text);

  function attach(chosen: File[]): void {
    if (chosen.length > 0) attachFiles(draftId, chosen);
    input.current?.focus();
  }

  function send(): void {
    if (empty || busy) return;
    input.current?.focus();
    const path = location.pathname;
    void submitDraft(draftId, draft, onSend).then((reason) => {
      if (!reason || location.pathname === path) return;
      const action = { label: t("Open"), onClick: () => navigate(path) };
      toast.error(t("Your message was not sent. {reason}", { reason }), {
        duration: 30_000,
        action,
      });
    });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing || commands.onKeyDown(event)) return;
    if (!isSendKey(event)) return;
    event.preventDefault();
    send();
  }

  const dismiss = (
    <IconButton
      label={t("Dismiss")}
      icon={X}
      className="size-7!"
      onClick={() => setProblem(undefined)}
    />
  );
  return (
    <div className="space-y-2">
      {problem && (
        <Callout tone="danger" action={dismiss}>
          <p className="whitespace-pre-line">{problem}</p>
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
        {draft.files.length > 0 && <FileChips draftId={draftId} files={draft.files} />}
        <textarea
          ref={input}
          aria-label={t("Message")}
          autoFocus
          dir="auto"
          // Without this, browsers save the field to disk with the tab.
          autoComplete="off"
          // Some spelling checkers send the text to their maker.
          spellCheck={!mayBeIncognito(draftId)}
          placeholder={dragging ? t("Drop documents or photos") : placeholder}
          value={draft.text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
          onPaste={({ clipboardData: { files, types } }) => {
            // Office programs put a picture of the copied text beside the text.
            if (!types.includes("text/plain")) attach([...files]);
          }}
          className="block max-h-[40dvh] min-h-13 w-full resize-none px-4 pt-3.5 pb-1 outline-none max-sm:text-[16px]"
          {...commands.aria}
        />
        <div className="flex items-center gap-1 p-2">
          <FilePicker ref={picker} multiple onChoose={attach} />
          <IconButton
            label={t("Attach files")}
            icon={Paperclip}
            onClick={() => picker.current?.click()}
          />
          <div className="flex min-w-0 flex-1 items-center justify-between gap-1">{children}</div>
          {onStop && (
            <IconButton label={t("Stop")} variant="secondary" onClick={onStop}>
              <Square className="size-3 fill-current" />
            </IconButton>
          )}
          {!(onStop && empty) && (
            <IconButton
              label={t("Send")}
              variant="primary"
              icon={ArrowUp}
              disabled={empty}
              busy={busy}
              onClick={send}
            />
          )}
        </div>
      </div>
    </div>
  );
}
