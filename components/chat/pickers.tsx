import { useQuery } from "@tanstack/react-query";
import { ChevronDown, type LucideIcon } from "lucide-react";
import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { trpc } from "../lib/api";
import { formatCompact } from "../lib/format";
import { OFFLINE } from "../models/providers";
import { useMe } from "../shell/me";
import { Button } from "../ui/button";
import { Menu, MenuChoices } from "../ui/menu";
import { Callout } from "../ui/states";

type PickerProps = ComponentProps<typeof MenuChoices<string>> & { icon?: LucideIcon };

export function Picker({ icon, ...props }: PickerProps): ReactNode {
  const chosen = props.options.find(({ value }) => value === props.value)?.label ?? props.value;
  const trigger = (
    <Button
      variant="ghost"
      size="sm"
      icon={icon}
      aria-label={`${props.label}: ${chosen}`}
      className="h-8 min-w-0 shrink!"
    >
      <span className="truncate">{chosen}</span>
      <ChevronDown className="size-3" />
    </Button>
  );
  return (
    <Menu trigger={trigger} align="start">
      <MenuChoices {...props} />
    </Menu>
  );
}

export function ModelPicker(props: { value: string; onChange: (ref: string) => void }): ReactNode {
  const { data } = useQuery(trpc.gateway.options.queryOptions());
  const options = data?.models.map(({ ref, name, window }) => ({
    value: ref,
    label: name,
    hint: `${ref.split("/")[0]} · ${formatCompact(window)}`,
  }));
  return options && <Picker label="Model" options={options} {...props} />;
}

export function OfflineNotice({ model }: { model: string | undefined }): ReactNode {
  const { isAdmin } = useMe();
  if (model !== OFFLINE) return null;
  return (
    <Callout>
      The offline model is not a language model: it only quotes the conversation back.{" "}
      {isAdmin ? (
        <Link href="/admin/models" prefetch={false}>
          Connect a model
        </Link>
      ) : (
        "Ask an admin to connect one."
      )}
    </Callout>
  );
}
