import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

const VARIANTS = {
  primary: "bg-accent text-on-accent hover:bg-accent/90",
  secondary: "border bg-raised hover:border-edge",
  ghost: "text-soft hover:bg-wash hover:text-ink aria-expanded:bg-wash",
  danger: "border border-danger/30 bg-raised text-danger hover:border-danger",
};

const SIZES = { sm: "h-7 px-2 text-xs", md: "h-9 px-3.5 text-sm", icon: "size-8" };

export interface Look {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
}

/** Also dresses a link as a button. */
export const buttonClass = ({ variant = "secondary", size = "md" }: Look = {}): string =>
  clsx(
    "inline-flex shrink-0 items-center justify-center gap-1.5 rounded-lg font-medium whitespace-nowrap disabled:opacity-45",
    VARIANTS[variant],
    SIZES[size],
  );

type Props = ComponentProps<"button"> & Look & { icon?: LucideIcon; busy?: boolean };

export function Button({ variant, size, icon: Icon, busy, children, ...props }: Props): ReactNode {
  return (
    <button
      type="button"
      {...props}
      disabled={props.disabled || busy}
      className={clsx(buttonClass({ variant, size }), props.className)}
    >
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...props }: Props & { label: string }): ReactNode {
  return <Button variant="ghost" size="icon" aria-label={label} title={label} {...props} />;
}
