import { LRUCache } from "lru-cache";
import type { Clock } from "../core/clock";
import type { Model } from "./catalog";
import type { FailureKind } from "./classify";

/** How a model's latest call went. It holds none of the provider's words, which can quote a prompt. */
export interface CallOutcome {
  at: number;
  failure: FailureKind | null;
  /** Failed calls in a row. */
  failures: number;
}

/** These say something of one request, and nothing of the model. */
const OF_THE_REQUEST: FailureKind[] = ["overflow", "refusal"];

/** What was seen with one key or address says nothing of another. */
const idOf = ({ ref, endpoint }: Model): string => JSON.stringify([ref, endpoint]);

/** The latest outcome of each model since start-up. */
export class CallOutcomes {
  private readonly latest = new LRUCache<string, CallOutcome>({ max: 1000 });

  constructor(private readonly clock: Clock) {}

  note(model: Model, failure: FailureKind | null): void {
    if (failure && OF_THE_REQUEST.includes(failure)) return;
    const failures = failure ? (this.of(model)?.failures ?? 0) + 1 : 0;
    this.latest.set(idOf(model), { at: this.clock.now(), failure, failures });
  }

  of(model: Model): CallOutcome | null {
    return this.latest.get(idOf(model)) ?? null;
  }
}
