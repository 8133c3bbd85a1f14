import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { MAIN_AGENT } from "../agents/paths";
import { type SessionRow, trpc } from "../lib/api";
import { cacheSession, threadPath } from "../lib/sessions";
import { GranteePicker } from "../people/grantee-picker";
import { NOBODY } from "../people/grantees";
import { CopyField } from "../ui/copy";
import { FormDialog } from "../ui/dialog";
import { Radios, Switch } from "../ui/field";
import { Callout } from "../ui/states";

const AUDIENCES = [
  { value: "private", label: "Private", hint: "Only you and admins." },
  { value: "chosen", label: "Chosen groups and people", hint: "They can read, or write too." },
  { value: "team-read", label: "Team can read", hint: "Everyone with an account here." },
  { value: "team", label: "Team can write", hint: "Members can send messages too." },
] as const;

type Audience = (typeof AUDIENCES)[number]["value"];

export function ShareDialog(props: { session: SessionRow; onClose: () => void }): ReactNode {
  const { session, onClose } = props;
  const { key, visibility, sharedWith } = session;
  const [audience, setAudience] = useState<Audience>(sharedWith ? "chosen" : visibility);
  const [chosen, setChosen] = useState(sharedWith ?? NOBODY);
  const [writes, setWrites] = useState(visibility === "team");
  const patch = useMutation(trpc.sessions.patch.mutationOptions({ onSuccess: cacheSession }));
  const change =
    audience === "chosen"
      ? ({ visibility: writes ? "team" : "team-read", sharedWith: chosen } as const)
      : { visibility: audience, sharedWith: null };

  return (
    <FormDialog
      title="Share thread"
      action="Save"
      state={patch}
      onClose={onClose}
      onSubmit={() => patch.mutate({ key, ...change }, { onSuccess: onClose })}
    >
      <Radios label="Who can open it" options={AUDIENCES} value={audience} onChange={setAudience} />
      {audience === "chosen" && (
        <>
          <GranteePicker label="Share with" value={chosen} onChange={setChosen} />
          <Switch checked={writes} onChange={setWrites}>
            They can write
          </Switch>
        </>
      )}
      {audience !== "private" && (
        <>
          <CopyField label="Link" value={location.origin + threadPath(key)} />
          <Callout tone="warning">
            {audience === "chosen" ? "They" : "The team"} will see everything since the last reset,
            including what the agent recalled here from your memory, files and other threads.
            {session.agentId !== MAIN_AGENT &&
              ` Only those who may use ${session.agentName} can open it.`}
          </Callout>
        </>
      )}
    </FormDialog>
  );
}
