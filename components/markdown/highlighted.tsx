import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { typeset } from "./typeset";

/** Plain until its colours arrive, and for good if they do not. */
export function Highlighted({ code, language }: { code: string; language: string }): ReactNode {
  const { data } = useQuery({
    queryKey: ["highlighted", language, code],
    queryFn: async ({ signal }) => ({
      code,
      html: await typeset({ code, language }, signal),
    }),
    placeholderData: keepPreviousData,
    staleTime: "static",
    // Each piece of a streamed block is a query of its own.
    gcTime: 1000,
  });
  if (!data?.html || !code.startsWith(data.code)) return code;
  return (
    <>
      <span dangerouslySetInnerHTML={{ __html: data.html }} />
      {code.slice(data.code.length)}
    </>
  );
}
