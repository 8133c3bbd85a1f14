import { useEffect } from "react";
import { client } from "../lib/api";

export const browserTimeZone = (): string => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** Gives the account its first time zone. After a failure, the next page load tries again. */
export function useBrowserTimeZone(): void {
  useEffect(() => {
    client.reminders.setTimeZone
      .mutate({ timeZone: browserTimeZone(), ifUnset: true })
      .catch(() => undefined);
  }, []);
}
