import { createContext, use } from "react";
import type { Message, UserMessage } from "@/server/core/messages";
import type { SessionRow } from "../lib/api";
import type { Rated } from "./rating";

/** A press on one of a message's arrows. */
export interface VersionStep {
  /** The version that it leads to. */
  entryId: string;
  label: string;
  /** Where the arrow was on screen. */
  top: number;
}

/** What every entry on screen needs to know. An action is missing where the viewer may not take it. */
export interface TranscriptView {
  session: SessionRow;
  sessionId: string;
  /** Entries before this `seq` reach the model only through a summary. */
  contextFrom: number;
  namesAuthors: boolean;
  fork?: (entryId: string) => void;
  restore?: (entryId: string) => void;
  rate?: (rated: Rated) => void;
  step?: (step: VersionStep) => void;
  regenerate?: (entryId: string, model?: string) => void;
  mayEdit?: (message: UserMessage) => boolean;
  /** Gives what opens the dialog, if the viewer may forget the message. */
  forget?: (entryId: string, message: Message) => (() => void) | undefined;
  /** Call once an edit has been sent. */
  onRevised: () => void;
}

export const TranscriptContext = createContext<TranscriptView | null>(null);

export const useTranscript = (): TranscriptView => use(TranscriptContext)!;
