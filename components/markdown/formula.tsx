import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import type { ReactNode } from "react";
import { CLOSERS } from "./maths";
import { typeset } from "./typeset";

const MAX_LENGTH = 4000;

/** Its source stands in for a formula that is not typeset yet, or cannot be. */
export function Formula({ tex, opener }: { tex: string; opener: string }): ReactNode {
  const display = opener === "$$" || opener === "\\[";
  const { data: html } = useQuery({
    queryKey: ["formula", display, tex],
    async queryFn({ signal }) {
      const [html] = await Promise.all([
        typeset({ tex, display }, signal),
        import("./formula-styles"),
      ]);
      return html;
    },
    enabled: tex.length <= MAX_LENGTH,
    staleTime: "static",
  });
  const className = clsx(display && "my-3 block overflow-x-auto overflow-y-hidden py-1");
  if (!html) {
    return (
      <span dir="ltr" className={clsx(className, "font-mono text-sm whitespace-pre-wrap")}>
        {opener + tex + CLOSERS[opener]}
      </span>
    );
  }
  return (
    <span
      dir="ltr"
      tabIndex={display ? 0 : undefined}
      className={clsx(className, "wrap-normal *:my-0!")}
      dangerouslySetInnerHTML={{ __html: html }}
    />
  );
}
