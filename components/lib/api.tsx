"use client";

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import {
  TRPCClientError,
  type TRPCLink,
  createTRPCClient,
  httpLink,
  httpSubscriptionLink,
  splitLink,
} from "@trpc/client";
import type { inferRouterOutputs } from "@trpc/server";
import { tap } from "@trpc/server/observable";
import { createTRPCOptionsProxy } from "@trpc/tanstack-react-query";
import { type ReactNode, useEffect } from "react";
import { toast } from "sonner";
import type { AppRouter } from "@/server/trpc/router";
import { t } from "./i18n";
import { clearPage, onClear, pageSignIn, fromPage } from "./page-sign-in";

export type Outputs = inferRouterOutputs<AppRouter>;
export type SessionRow = Outputs["sessions"]["get"];

export const codeOf = (error: unknown): string | undefined =>
  error instanceof TRPCClientError ? (error as TRPCClientError<AppRouter>).data?.code : undefined;

/** Whether the gateway turned a request down because of who asked. */
export const isRefusal = (error: unknown): boolean =>
  codeOf(error) === "UNAUTHORIZED" || codeOf(error) === "FORBIDDEN";

export const showError = (error: { message: string }): void => void toast.error(error.message);

const UNREACHABLE = t("The gateway cannot be reached. Check your connection and try again.");

export const showUnreachable = (): void => void toast.error(UNREACHABLE, { id: "unreachable" });

/** An answer that is not JSON came from a proxy whose gateway is down. */
export async function reach(url: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(fromPage(url), init).catch(() => undefined);
  if (response?.headers.get("content-type")?.includes("json")) return response;
  throw new Error(response?.status === 413 ? t("That is too large to send.") : UNREACHABLE);
}

/** A page offers only what its person may do, so a refusal suggests that their access has changed. */
const recheckOnRefusal: TRPCLink<AppRouter> =
  () =>
  ({ op, next }) =>
    next(op).pipe(
      tap({ error: (error) => op.path !== "auth.state" && isRefusal(error) && recheckAccess() }),
    );

export const client = createTRPCClient<AppRouter>({
  links: [
    recheckOnRefusal,
    splitLink({
      condition: ({ type }) => type === "subscription",
      true: httpSubscriptionLink({ url: () => fromPage("/api/trpc") }),
      // POST keeps search text out of addresses, and so out of proxies' logs.
      false: httpLink({
        url: "/api/trpc",
        methodOverride: "POST",
        fetch: (url, init) => reach(url as string, init),
      }),
    }),
  ],
});

export const queryClient = new QueryClient({
  // A gateway on loopback or a private network is there even when the browser calls itself offline.
  defaultOptions: {
    queries: { networkMode: "always", retry: false, staleTime: 10_000 },
    mutations: { networkMode: "always" },
  },
});

onClear(() => queryClient.clear());

/** Options for a query that keeps itself current, where no event announces a change. */
export const LIVE = { refetchInterval: 3000, staleTime: 0 };

/** For example `useQuery(trpc.sessions.get.queryOptions({ key }))`. */
export const trpc = createTRPCOptionsProxy<AppRouter>({ client, queryClient });

/** Has the shell ask again who is signed in, and with what role. */
export function recheckAccess(): void {
  void queryClient.invalidateQueries(trpc.auth.state.queryFilter());
}

let windows: BroadcastChannel | undefined;

/**
 * Has the browser's other windows check their access, hidden ones too. A sign-out is named, because
 * this message can reach a window before the cookie that records it does.
 */
export const alertOtherWindows = (signedOut?: string): void => windows?.postMessage(signedOut);

export function ApiProvider({ children }: { children: ReactNode }): ReactNode {
  useEffect(() => {
    const channel = (windows = new BroadcastChannel("tacet.access"));
    channel.onmessage = ({ data }) =>
      data && data === pageSignIn() ? clearPage("signed-out") : recheckAccess();
    // Signing in or out, by whatever route, ends in a new page.
    alertOtherWindows();
    return () => {
      windows = undefined;
      channel.close();
    };
  }, []);
  return <QueryClientProvider client={queryClient}>{children}</QueryClientProvider>;
}
