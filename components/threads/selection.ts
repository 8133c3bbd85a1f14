import { createContext } from "react";
import type { SessionRow } from "../lib/api";

/** The gateway acts on no more in one request. */
export const MOST_SELECTED = 200;

interface Selecting {
  /** Null unless the lists are in the mode for selecting. */
  selected: SessionRow[] | null;
  /** Enters that mode if need be. */
  select: (sessions: SessionRow[], isOn: boolean) => void;
}

export const Selection = createContext<Selecting>({ selected: null, select() {} });

export const mayDelete = ({ mayWithdraw, kind }: SessionRow): boolean =>
  mayWithdraw && kind !== "main";
