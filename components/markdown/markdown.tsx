import { type ReactNode, Suspense, lazy, memo } from "react";

const Renderer = lazy(() => import("./renderer"));

/** Parsing takes more than linear time on some input, so a text this long is shown as it is. */
const LONGEST = 100_000;

export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const plain = <p className="whitespace-pre-wrap">{text}</p>;
  return (
    <div className="prose wrap-anywhere *:first:mt-0 *:last:mb-0">
      <Suspense fallback={plain}>
        {text.length > LONGEST ? plain : <Renderer text={text} />}
      </Suspense>
    </div>
  );
});
