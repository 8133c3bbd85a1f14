import { isCleared } from "../lib/page-sign-in";
import { isIncognitoKey } from "../lib/sessions";
import { createUnsaved, useUnsaved } from "../lib/unsaved";
import { type Upload, startUpload } from "./files";

export interface Draft {
  text: string;
  files: Upload[];
  /** Why it came back, or why a file was not attached. */
  problem?: string;
  /** Of a send that failed. While nothing is changed, sending again after a lost answer is safe. */
  idempotencyKey?: string;
}

const EMPTY: Draft = { text: "", files: [] };

export const isEmpty = ({ text, files }: Draft): boolean => !text.trim() && files.length === 0;

/** The id of the New thread screen's draft. Any other draft's id is its session's key. */
export const NEW_THREAD = "new";

/** The browser must keep no copy. A new thread's switch can be turned on after the typing. */
export const mayBeIncognito = (id: string): boolean => id === NEW_THREAD || isIncognitoKey(id);

/** In session storage, which survives a reload, and which browsers write to disk. */
const PREFIX = "tacet.draft.";
const LONGEST_STORED = 100_000;

const drafts = createUnsaved<Draft>(
  (id, { text, files }) =>
    files.length === 0 && text === (sessionStorage.getItem(PREFIX + id) ?? ""),
);

const draftOf = (id: string): Draft => drafts.all()[id] ?? EMPTY;

export const useDraft = (id: string): Draft => useUnsaved(drafts)[id] ?? EMPTY;

export const hasDraft = (id: string): boolean => !isEmpty(draftOf(id));

export function changeDraft(id: string, change: (draft: Draft) => Draft): void {
  const draft = change(draftOf(id));
  const { text, files, problem } = draft;
  drafts.set(id, text || files.length > 0 || problem ? draft : undefined);
  if (mayBeIncognito(id) || isCleared()) return;
  if (text && text.length < LONGEST_STORED) sessionStorage.setItem(PREFIX + id, text);
  else sessionStorage.removeItem(PREFIX + id);
}

/** Changes whichever draft holds the upload by now, since drafts move. */
function changeHolder(upload: Upload, change: (draft: Draft) => Draft): void {
  for (const [id, draft] of Object.entries(drafts.all())) {
    if (draft?.files.includes(upload)) changeDraft(id, change);
  }
}

/** A file that the gateway refuses leaves the draft again, and its reason takes its place. */
export function attachFiles(id: string, chosen: File[]): void {
  const withProblem = (draft: Draft, { message }: Error): Draft => ({
    ...draft,
    problem: draft.problem?.includes(message)
      ? draft.problem
      : [draft.problem, message].filter(Boolean).join("\n"),
  });
  changeDraft(id, (draft) => ({ ...draft, problem: undefined, idempotencyKey: undefined }));
  for (const source of chosen) {
    try {
      const upload = startUpload(source, draftOf(id).files.length);
      changeDraft(id, (draft) => ({ ...draft, files: [...draft.files, upload] }));
      upload.ready.then(
        () => changeHolder(upload, (draft) => ({ ...draft })),
        (error: Error) =>
          changeHolder(upload, (draft) => ({
            ...withProblem(draft, error),
            files: draft.files.filter((each) => each !== upload),
          })),
      );
    } catch (error) {
      changeDraft(id, (draft) => withProblem(draft, error as Error));
    }
  }
}

const joined = (first: Draft, second: Draft): Draft => ({
  text: [first.text, second.text].filter(Boolean).join("\n"),
  files: [...first.files, ...second.files],
  problem: first.problem,
});

/** Puts a message into a composer, ahead of what has been typed there since. */
export const returnDraft = (id: string, draft: Draft): void =>
  changeDraft(id, (since) => (isEmpty(since) ? draft : joined(draft, since)));

export const discardDraft = (id: string): void => changeDraft(id, () => EMPTY);

export function moveDraft(from: string, to: string): void {
  const draft = draftOf(from);
  discardDraft(from);
  if (!isEmpty(draft)) changeDraft(to, (there) => joined(there, draft));
}

/** Takes up the drafts from before a reload. Call it once the page knows whose they are. */
export function restoreDrafts(): void {
  for (const name of Object.keys(sessionStorage).filter((each) => each.startsWith(PREFIX))) {
    const id = name.slice(PREFIX.length);
    if (!drafts.all()[id]) drafts.set(id, { ...EMPTY, text: sessionStorage.getItem(name) ?? "" });
  }
}
