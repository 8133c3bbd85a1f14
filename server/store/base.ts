import type { GetConfig } from "../config/schema";
import type { State } from "../config/state";
import type { Clock } from "../core/clock";
import type { Events } from "../core/events";
import type { Log } from "../core/log";
import type { Stores } from "./stores";

/** What every service stands on. */
export interface Base {
  config: GetConfig;
  state: State;
  clock: Clock;
  log: Log;
  events: Events;
  stores: Stores;
}
