import type { Clock } from "../core/clock";

/** Counts attempts by key, and forgets them a fixed time after the first. */
export class Throttle {
  // In order of expiry, so that the stale ones are always at the front.
  private readonly attempts = new Map<string, { count: number; until: number }>();

  constructor(
    private readonly clock: Clock,
    private readonly limit: number,
    private readonly periodMs: number,
  ) {}

  isBlocked(key: string): boolean {
    for (const [stale, { until }] of this.attempts) {
      if (until > this.clock.now()) break;
      this.attempts.delete(stale);
    }
    return (this.attempts.get(key)?.count ?? 0) >= this.limit;
  }

  count(key: string, by = 1): void {
    const attempts = this.attempts.get(key) ?? {
      count: 0,
      until: this.clock.now() + this.periodMs,
    };
    this.attempts.set(key, { ...attempts, count: attempts.count + by });
  }

  clear(key: string): void {
    this.attempts.delete(key);
  }
}
