"use client";

import { QueryCache, QueryClient, QueryClientProvider } from "@tanstack/react-query";
import {
  TRPCClientError,
  createTRPCClient,
  httpLink,
  httpSubscriptionLink,
  splitLink,
} from "@trpc/client";
import type { inferRouterOutputs } from "@trpc/server";
import { createTRPCOptionsProxy } from "@trpc/tanstack-react-query";
import type { ReactNode } from "react";
import { toast } from "sonner";
import type { AppRouter } from "@/server/trpc/router";

export type Outputs = inferRouterOutputs<AppRouter>;
export type SessionRow = Outputs["sessions"]["get"];

export const codeOf = (error: unknown): string | undefined =>
  error instanceof TRPCClientError ? (error as TRPCClientError<AppRouter>).data?.code : undefined;

export const showError = (error: { message: string }): void => void toast.error(error.message);

export const UNREACHABLE = "The gateway cannot be reached. Check your connection and try again.";

/** An answer that is not JSON came from a proxy whose gateway is down. */
async function reach(...request: Parameters<typeof fetch>): Promise<Response> {
  const response = await fetch(...request).catch(() => undefined);
  if (response?.headers.get("content-type")?.includes("json")) return response;
  throw new Error(response?.status === 413 ? "That is too large to send." : UNREACHABLE);
}

export const client = createTRPCClient<AppRouter>({
  links: [
    splitLink({
      condition: ({ type }) => type === "subscription",
      true: httpSubscriptionLink({ url: "/api/trpc" }),
      // POST keeps search text out of addresses, and so out of proxies' logs.
      false: httpLink({ url: "/api/trpc", methodOverride: "POST", fetch: reach }),
    }),
  ],
});

export const queryClient = new QueryClient({
  queryCache: new QueryCache({
    onError: (error) => recheckAccess(error),
  }),
  // A gateway on loopback or a private network is there even when the browser calls itself offline.
  defaultOptions: {
    queries: { networkMode: "always", retry: false, staleTime: 10_000 },
    mutations: { networkMode: "always" },
  },
});

/** Options for a query that keeps itself current, where no event announces a change. */
export const LIVE = { refetchInterval: 3000, staleTime: 0 };

/** For example `useQuery(trpc.sessions.get.queryOptions({ key }))`. */
export const trpc = createTRPCOptionsProxy<AppRouter>({ client, queryClient });

/** The shell goes to the sign-in page if the gateway no longer knows this browser. */
export function recheckAccess(error: unknown): void {
  if (codeOf(error) !== "UNAUTHORIZED") return;
  void queryClient.invalidateQueries(trpc.auth.state.queryFilter());
}

export function ApiProvider({ children }: { children: ReactNode }): ReactNode {
  return <QueryClientProvider client={queryClient}>{children}</QueryClientProvider>;
}
