import { queryClient, showError, trpc } from "../lib/api";

export const LIVE = { refetchInterval: 3000 };

/** For every mutation on the Channels screen. */
export const REFRESH = {
  onError: showError,
  onSettled: (): Promise<unknown> =>
    Promise.all([
      queryClient.invalidateQueries(trpc.pairing.pathFilter()),
      queryClient.invalidateQueries(trpc.channels.pathFilter()),
    ]),
};
