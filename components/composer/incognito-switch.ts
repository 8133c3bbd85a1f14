import { NEW_THREAD, hasDraft } from "./draft";
import { isSending } from "./sending";

let wasOn = false;

/** A new thread's draft outlives its screen, so the switch that it was written under does too. */
export const incognitoSwitch = {
  isOn: (): boolean => wasOn && (hasDraft(NEW_THREAD) || isSending(NEW_THREAD)),
  set: (on: boolean): void => void (wasOn = on),
};
