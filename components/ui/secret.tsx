import type { ReactNode } from "react";
import { CopyButton } from "./copy-button";
import { Input } from "./field";

/** Something that is shown once, to be copied. */
export function Secret({ label, value }: { label: string; value: string }): ReactNode {
  return (
    <div className="flex items-center gap-1">
      <Input
        aria-label={label}
        value={value}
        readOnly
        autoFocus
        onFocus={({ target }) => target.select()}
        className="font-mono text-xs"
      />
      <CopyButton label={`Copy ${label.toLowerCase()}`} text={value} />
    </div>
  );
}
