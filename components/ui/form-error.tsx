import { type ReactNode, useState } from "react";
import { Callout } from "./states";

/** The gateway writes "name: what is wrong" for each field, and the name can be a path. */
const FIELD_NAME = /(?<=^|; )(?:[\w[\]]+\.)*(\w+)(?=: )/g;

/** Why the form around it was refused, with each field called what its label calls it. */
export function FormError({ error }: { error: { message: string } | null }): ReactNode {
  const [place, setPlace] = useState<HTMLElement | null>(null);
  if (!error) return null;
  const labelOf = (name: string): string | undefined =>
    place?.closest("form")?.querySelector(`label:has([name="${name}"]) > span`)?.textContent;
  return (
    <div ref={setPlace}>
      <Callout tone="danger">
        {error.message.replace(FIELD_NAME, (path, name: string) => labelOf(name) ?? path)}
      </Callout>
    </div>
  );
}
