import type { ReactNode } from "react";
import { CopyButton } from "../ui/copy";
import { grammarOf } from "./grammars";
import { Highlighted } from "./highlighted";

export function CodeBlock({
  code,
  language = "text",
}: {
  code: string;
  language?: string;
}): ReactNode {
  const name = language.toLowerCase();
  return (
    <div className="not-prose my-4 rounded-xl border bg-panel">
      <div className="flex items-center justify-between pt-1 pr-1 pl-4 text-xs text-soft">
        <span className="truncate">{language}</span>
        <CopyButton label="Copy code" text={code} />
      </div>
      <pre tabIndex={0} className="overflow-x-auto px-4 pb-3.5 text-[13px]/5 wrap-normal">
        <code>{grammarOf(name) ? <Highlighted code={code} language={name} /> : code}</code>
      </pre>
    </div>
  );
}
