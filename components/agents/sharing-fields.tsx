import type { ReactNode } from "react";
import { GranteePicker } from "../people/grantee-picker";
import { Radios } from "../ui/field";
import type { FieldsProps } from "./draft";
import { MAIN_AGENT } from "./paths";

const AUDIENCES = [
  { value: "private", label: "Private", hint: "Only its maker, its editors and admins." },
  {
    value: "chosen",
    label: "Chosen groups and people",
    hint: "Hidden from everyone else, but for admins.",
  },
  { value: "everyone", label: "Everyone", hint: "All who have an account here, and webhooks." },
] as const;

export function SharingFields({ agent, draft, set }: FieldsProps): ReactNode {
  return (
    <>
      {agent?.id === MAIN_AGENT ? (
        <p className="text-sm text-soft">The main agent is open to everyone.</p>
      ) : (
        <Radios
          label="Who may use it"
          options={AUDIENCES}
          value={draft.audience}
          onChange={(audience) => set({ audience })}
        />
      )}
      {draft.audience === "chosen" && (
        <GranteePicker label="Open to" value={draft.users} onChange={(users) => set({ users })} />
      )}
      <GranteePicker
        label="Who else may edit it"
        hint="Editors can use it too. They cannot share or delete it."
        value={draft.editors}
        onChange={(editors) => set({ editors })}
      />
    </>
  );
}
