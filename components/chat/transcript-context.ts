import { createContext, use } from "react";
import type { SessionRow } from "../lib/api";

/** What every entry on screen needs to know. An action is missing where the viewer may not take it. */
export interface TranscriptView {
  session: SessionRow;
  sessionId: string;
  /** Entries before this `seq` reach the model only through a summary. */
  contextFrom: number;
  namesAuthors: boolean;
  fork?: (entryId: string) => void;
  restore?: (entryId: string) => void;
}

export const TranscriptContext = createContext<TranscriptView | null>(null);

export const useTranscript = (): TranscriptView => use(TranscriptContext)!;
