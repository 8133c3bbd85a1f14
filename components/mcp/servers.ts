import type { ApprovalPolicy } from "@/server/config/tools";
import { type Outputs, queryClient, trpc } from "../lib/api";
import { t } from "../lib/i18n";
import { linesOf } from "../lib/text";

export type Server = Outputs["mcp"]["list"][number];
export type Settings = NonNullable<Server["settings"]>;

export const refresh = (): Promise<void> => queryClient.invalidateQueries(trpc.mcp.pathFilter());

export const POLICIES = [
  {
    value: "writes",
    label: t("Ask before changes"),
    hint: t("All tools that are not marked read-only."),
  },
  { value: "always", label: t("Always ask"), hint: t("Every call waits for a person.") },
  { value: "never", label: t("Never ask"), hint: t("The agent calls any of its tools by itself.") },
] as const satisfies { value: ApprovalPolicy; label: string; hint: string }[];

/** Lines such as `NAME=value`. Throws for one without the separator. */
export function pairsOf(text: string, separator: string, label: string): Record<string, string> {
  const pairs = linesOf(text).map((line, index): [string, string] => {
    const at = line.indexOf(separator);
    if (at < 1)
      throw new Error(
        t('{label}: line {line} needs a name, then "{separator}".', {
          label,
          line: index + 1,
          separator,
        }),
      );
    return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
  });
  return Object.fromEntries(pairs);
}
