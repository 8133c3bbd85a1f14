import { NEW_THREAD, hasDraft } from "./draft";
import { isSending } from "./sending";

let chosen: boolean | undefined;

/**
 * A new thread's draft outlives its screen, so the switch that it was written under does too.
 * Undefined leaves it to the person's default.
 */
export const incognitoSwitch = {
  get: (): boolean | undefined =>
    hasDraft(NEW_THREAD) || isSending(NEW_THREAD) ? chosen : undefined,
  set: (on: boolean | undefined): void => void (chosen = on),
};
