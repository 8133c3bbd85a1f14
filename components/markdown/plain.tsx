import type { ReactNode } from "react";

/** Ends at a line's end where there is one. */
const PIECE = /[^]{1,4000}(?:\n|$)|[^]{1,4000}/gu;

/** In pieces, so that a growing text makes the browser lay out only the last one again. */
export function Plain({ text }: { text: string }): ReactNode {
  return (
    <div className="whitespace-pre-wrap">
      {text.match(PIECE)?.map((piece, index) => (
        <div key={index} dir="auto">
          {piece}
        </div>
      ))}
    </div>
  );
}
