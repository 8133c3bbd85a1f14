import { type ReactNode, Suspense, lazy, memo, useDeferredValue } from "react";
import { Plain } from "./plain";

// A lost connection must not take the page down, and with it what is being typed.
const Renderer = lazy(() =>
  import("./renderer").then(
    (module) => ({ default: memo(module.default) }),
    () => ({ default: memo(Plain) }),
  ),
);

export function Markdown({ text }: { text: string }): ReactNode {
  // While a reply streams, typing and scrolling come before drawing its newest words.
  const deferred = useDeferredValue(text);
  return (
    // Stacked accents would otherwise paint over other messages.
    <div className="prose overflow-clip wrap-anywhere [overflow-clip-margin:4px] *:first:mt-0 *:last:mb-0">
      <Suspense fallback={<Plain text={text} />}>
        <Renderer text={deferred} />
      </Suspense>
    </div>
  );
}
