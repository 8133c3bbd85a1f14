import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type Outputs, trpc } from "../lib/api";
import { formatNames } from "../lib/format";
import { FormDialog } from "../ui/dialog";
import { Radios } from "../ui/field";
import { Callout } from "../ui/states";
import { REFRESH } from "./refresh";

const CHOICES = [
  {
    value: "own-chat",
    label: "Their own chat",
    hint: "From now on every sender has a separate conversation, and none of them reaches Home. This sets session.dmScope to per-channel-peer in the configuration.",
  },
  {
    value: "me",
    label: "This is me",
    hint: "This sender writes in Home as you. They can ask for all that was said there, reset it and get its scheduled replies, and their use counts as yours.",
  },
] as const;

export function announce({ name, peerId, dmScope }: Outputs["pairing"]["approve"]): void {
  toast(`${name ?? peerId} can now write in ${dmScope === "main" ? "Home" : "their own chat"}`);
}

interface Props {
  request: Outputs["pairing"]["list"][number];
  /** The senders who write in Home today. */
  inHome: string[];
  onClose: () => void;
}

/** Asks where a sender's messages go, while the configuration does not say. */
export function ApprovalDialog({ request, inHome, onClose }: Props): ReactNode {
  const { code, name, peerId, identity } = request;
  const [choice, setChoice] = useState<(typeof CHOICES)[number]["value"]>("own-chat");
  const approve = useMutation(
    trpc.pairing.approve.mutationOptions({ onSuccess: announce, onSettled: REFRESH.onSettled }),
  );
  return (
    <FormDialog
      title={`Approve ${name ?? peerId}?`}
      description="Until you choose otherwise, direct messages land in Home, beside what admins write there."
      action="Approve"
      state={approve}
      onSubmit={() => approve.mutate({ code, choice })}
      onClose={onClose}
    >
      <Radios
        label={`Where ${identity} writes`}
        value={choice}
        options={CHOICES}
        onChange={setChoice}
      />
      {inHome.length > 0 && (
        <Callout tone="warning">
          Already in Home: {formatNames(inHome)}.{" "}
          {choice === "me"
            ? "They stay there, and can learn what you write."
            : "They start afresh in their own chat too, and Home’s scheduled replies no longer reach them. What they said stays in Home."}
        </Callout>
      )}
    </FormDialog>
  );
}
