import { isEqual, pickBy } from "es-toolkit";
import type { ChannelForm, Secret } from "@/server/admin/channels/edits";
import { linesOf } from "../lib/text";
import type { ChannelType, Settings } from "./platforms";

/** What the dialog holds. A token that is left empty stays as it is. */
export type Draft = Omit<Settings, "allowFrom"> &
  Partial<Record<Secret, string>> & { allowFrom: string };

export interface FieldsProps {
  draft: Draft;
  onChange: (change: Partial<Draft>) => void;
}

/** Made here, so that the gateway never has to send a token to a browser. */
export const newToken = (): string =>
  Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

export function blankDraft(type: ChannelType, taken: string[]): Draft {
  const stem = type === "http" ? "bridge" : type;
  let id: string = stem;
  for (let n = 2; taken.includes(id); n++) id = `${stem}-${n}`;
  return {
    id,
    type,
    address: "",
    allowFrom: "",
    enabled: true,
    requireMention: true,
    language: "en",
    ...({ dmPolicy: "pairing", groupPolicy: "allowlist" } as const),
  };
}

export const draftOf = (settings: Settings): Draft => ({
  ...settings,
  allowFrom: settings.allowFrom.join("\n"),
});

const formOf = ({ id, type, address, allowFrom, ...rest }: Draft): ChannelForm => ({
  ...pickBy(rest, (value) => value !== ""),
  [type === "http" ? "callbackUrl" : "apiRoot"]: address,
  allowFrom: linesOf(allowFrom),
});

/** Only what was changed, so that it undoes nothing that was saved in another window. */
export function changesOf(draft: Draft, before: Draft): ChannelForm {
  const old = formOf(before);
  return pickBy(formOf(draft), (value, key) => !isEqual(value, old[key]));
}
