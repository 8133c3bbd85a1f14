import { type ReactNode, Suspense, lazy, memo } from "react";

function Plain({ text }: { text: string }): ReactNode {
  return <p className="whitespace-pre-wrap">{text}</p>;
}

// A lost connection must not take the page down, and with it what is being typed.
const Renderer = lazy(() => import("./renderer").catch(() => ({ default: Plain })));

/** Parsing takes more than linear time on some input, so a text this long is shown as it is. */
const LONGEST = 100_000;

export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const plain = <Plain text={text} />;
  return (
    <div className="prose wrap-anywhere *:first:mt-0 *:last:mb-0">
      <Suspense fallback={plain}>
        {text.length > LONGEST ? plain : <Renderer text={text} />}
      </Suspense>
    </div>
  );
});
