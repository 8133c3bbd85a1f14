import { useEffect, useEffectEvent, useState } from "react";
import { isRefusal } from "./api";
import { useTabMayStream } from "./tabs";

const RETRY_MS = 2000;

interface Handlers {
  onError: (error: unknown) => void;
  onConnectionStateChange: (change: { state: string; error: unknown }) => void;
}

/**
 * Holds a subscription open, and opens it again after a failure or when `id` changes. Without an
 * `id` it stays closed. Returns whether the connection is lost.
 */
export function useStream(
  id: string | undefined,
  subscribe: (handlers: Handlers) => { unsubscribe(): void },
): boolean {
  const allowed = useTabMayStream();
  const [attempt, setAttempt] = useState(0);
  const [lost, setLost] = useState(false);
  const open = useEffectEvent(subscribe);

  useEffect(() => {
    if (!allowed || id === undefined) return;
    let retry: number | undefined;
    const subscription = open({
      onError(error) {
        setLost(!isRefusal(error));
        retry = window.setTimeout(() => setAttempt(attempt + 1), RETRY_MS);
      },
      onConnectionStateChange({ state, error }) {
        if (error) setLost(true);
        else if (state === "pending") setLost(false);
      },
    });
    return () => {
      clearTimeout(retry);
      subscription.unsubscribe();
    };
  }, [allowed, id, attempt]);

  return lost && allowed;
}
