import { type ReactNode, Suspense, lazy } from "react";
import { CopyButton } from "../ui/copy";

const Plain = ({ code }: { code: string; language: string }): ReactNode => code;

const Highlighted = lazy(() => import("./highlighted").catch(() => ({ default: Plain })));

export function CodeBlock({ code, language }: { code: string; language?: string }): ReactNode {
  return (
    <div className="not-prose my-4 rounded-xl border bg-panel">
      <div className="flex items-center justify-between pt-1 pr-1 pl-4 text-xs text-soft">
        {language ?? "text"}
        <CopyButton label="Copy code" text={code} />
      </div>
      <pre tabIndex={0} className="overflow-x-auto px-4 pb-3.5 text-[13px]/5 wrap-normal">
        <code>
          <Suspense fallback={code}>
            {language ? <Highlighted code={code} language={language} /> : code}
          </Suspense>
        </code>
      </pre>
    </div>
  );
}
