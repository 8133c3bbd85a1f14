import type { GetConfig } from "../config/schema";
import type { Actor } from "../core/actor";
import type { Clock } from "../core/clock";
import type { Events } from "../core/events";

const UNLOCK_MS = 60 * 60_000;
/** For one admin at a time. Past it, the oldest closes. */
const MOST_UNLOCKED = 50;
/** A timer can fire a moment before the clock says that it is due. */
const TIMER_SLACK_MS = 1000;

interface Dependencies {
  config: GetConfig;
  clock: Clock;
  events: Events;
}

/** The sessions that admins have stated a reason to read. It holds incognito keys, so it is never stored. */
export class Unlocks {
  /** By person, then by key: when the session closes again. */
  private readonly until = new Map<string, Map<string, number>>();

  constructor(private readonly deps: Dependencies) {
    deps.events.config.on(({ changed }) => {
      if (!changed("review.access")) return;
      this.until.clear();
      deps.events.memberships.emit();
    });
  }

  of(personId: string): Actor["review"] {
    const { config, clock } = this.deps;
    const { access } = config().review;
    const open = [...(this.until.get(personId) ?? [])].filter(([, end]) => end > clock.now());
    return { access, unlocked: access === "reason" ? open.map(([key]) => key) : [] };
  }

  /** Returns when the session closes again. */
  add(personId: string, key: string): number {
    const { clock, events } = this.deps;
    const end = clock.now() + UNLOCK_MS;
    const others = [...(this.until.get(personId) ?? [])].filter(([other]) => other !== key);
    this.until.set(personId, new Map([...others.slice(1 - MOST_UNLOCKED), [key, end]]));
    // Open streams ask again what their reader may have, now and when the time is up.
    events.memberships.emit();
    setTimeout(() => events.memberships.emit(), UNLOCK_MS + TIMER_SLACK_MS).unref();
    return end;
  }
}
