import clsx from "clsx";
import { Check, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";

export const FLOATING = "z-50 rounded-xl border bg-raised shadow-float outline-none";

const ITEM =
  "flex min-h-8 cursor-pointer items-center gap-2.5 rounded-lg px-2.5 py-1 text-sm outline-none select-none data-highlighted:bg-wash";

interface MenuProps {
  trigger: ReactNode;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, align = "end", children }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={6}
          collisionPadding={8}
          className={clsx(
            FLOATING,
            "max-h-(--radix-popper-available-height) max-w-[calc(100vw-1rem)] min-w-48 overflow-y-auto p-1",
          )}
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

interface ItemProps {
  icon?: LucideIcon;
  danger?: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, danger, onSelect, children }: ItemProps): ReactNode {
  return (
    <DropdownMenu.Item
      // After the menu has given the focus back, so that a dialog returns it to the same place.
      onSelect={() => setTimeout(() => setTimeout(onSelect))}
      className={clsx(ITEM, danger && "text-danger")}
    >
      {Icon && <Icon className={clsx(!danger && "text-soft")} />}
      {children}
    </DropdownMenu.Item>
  );
}

interface ChoicesProps<T> {
  label: string;
  value: T;
  options: { value: T; label: string; hint?: string }[];
  onChange: (value: T) => void;
}

export function MenuChoices<T extends string>(props: ChoicesProps<T>): ReactNode {
  return (
    <DropdownMenu.RadioGroup value={props.value} aria-label={props.label}>
      <MenuLabel>{props.label}</MenuLabel>
      {props.options.map(({ value, label, hint }) => (
        <DropdownMenu.RadioItem
          key={value}
          value={value}
          onSelect={() => props.onChange(value)}
          className={ITEM}
        >
          <span className="flex-1 truncate">{label}</span>
          {hint && <span className="pl-4 text-xs text-soft">{hint}</span>}
          <Check className={clsx("text-accent", value !== props.value && "invisible")} />
        </DropdownMenu.RadioItem>
      ))}
    </DropdownMenu.RadioGroup>
  );
}

interface CheckProps {
  checked: boolean;
  disabled?: boolean;
  hint?: ReactNode;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}

/** The menu stays open, so that several can be changed. */
export function MenuCheck({ checked, disabled, hint, onChange, children }: CheckProps): ReactNode {
  return (
    <DropdownMenu.CheckboxItem
      checked={checked}
      disabled={disabled}
      onCheckedChange={onChange}
      onSelect={(event) => event.preventDefault()}
      className={clsx(ITEM, "data-disabled:cursor-default")}
    >
      <span className="flex-1 truncate">{children}</span>
      {hint && <span className="pl-4 text-xs text-soft">{hint}</span>}
      <Check className={clsx(disabled ? "text-soft" : "text-accent", !checked && "invisible")} />
    </DropdownMenu.CheckboxItem>
  );
}

export function MenuLabel({ children }: { children: ReactNode }): ReactNode {
  return (
    <DropdownMenu.Label className="px-2.5 py-1.5 text-xs text-soft">{children}</DropdownMenu.Label>
  );
}

export function MenuSeparator(): ReactNode {
  return <DropdownMenu.Separator className="-mx-1 my-1 h-px bg-line" />;
}
