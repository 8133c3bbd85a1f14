import type { Model } from "./catalog";
import type { Classification } from "./classify";

/** What a provider's answers have shown about a model. It only ever lowers a configured limit. */
export type Lessons = Partial<Pick<Model, "window" | "windowSource" | "maxTokens" | "rate">>;

/** A request's uncorrected estimate, and the tokens that the provider counted in it. */
export interface Sample {
  estimate: number;
  reported: number;
}

const SMALLEST_WINDOW = 2000;
const HIGHEST_RATE = 8;
// A short request is mostly the provider's template, so it says little about the rate.
const HALF_WEIGHT_AT = 2000;

// A model that is thrifty with one script is not so with the next, and a low count gets a request
// rejected where a high one only compacts a little early. So the rate hardly goes below one.
const clampRate = (rate: number): number => Math.min(HIGHEST_RATE, Math.max(0.95, rate));

const seemsTruncated = ({ rate, window }: Model, { estimate, reported }: Sample): boolean =>
  reported >= window / 2 && reported < 0.6 * rate * estimate;

/**
 * Some servers report a token figure of their own making, or leave out what they had cached. The
 * learnt rate is no measure of that: once too high, it would refuse every figure that corrects it.
 */
export const isCredible = (model: Model, sample: Sample): boolean =>
  sample.reported >= 0.2 * sample.estimate && !seemsTruncated(model, sample);

/** The conversation grew and the provider's count did not. */
function hasLevelledOff({ rate }: Model, before: Sample, now: Sample): boolean {
  const growth = now.estimate - before.estimate;
  const change = Math.abs(now.reported - before.reported);
  return (
    now.reported >= SMALLEST_WINDOW &&
    now.reported < 0.8 * rate * now.estimate &&
    rate * growth >= 100 &&
    change < Math.min(0.2 * growth, 0.1 * now.reported)
  );
}

/** `before` is the same conversation's previous request, if this one only extends it. */
export function learnFromUsage(
  model: Model,
  now: Sample,
  before?: Sample,
): { lessons: Lessons; truncated: boolean } {
  if (before && hasLevelledOff(model, before, now)) {
    const window = Math.max(before.reported, now.reported);
    return { lessons: { window, windowSource: "learnt from truncation" }, truncated: true };
  }
  if (!isCredible(model, now)) return { lessons: {}, truncated: seemsTruncated(model, now) };
  if (before && now.reported <= before.reported) return { lessons: {}, truncated: false };

  const weight = now.estimate / (now.estimate + HALF_WEIGHT_AT);
  const rate = model.rate + weight * (clampRate(now.reported / now.estimate) - model.rate);
  return { lessons: { rate }, truncated: false };
}

export function learnFromFailure(
  model: Model,
  { exceeded, limit, input }: Classification,
  request: { estimate: number; maxTokens: number },
): Lessons {
  if (exceeded === "output") {
    const fallback = Math.max(256, Math.floor(request.maxTokens / 2));
    return { maxTokens: limit && limit < request.maxTokens ? limit : fallback };
  }
  if (exceeded !== "window") return {};
  const rate = (input ?? 0) / request.estimate;
  return {
    ...(rate > model.rate && rate <= HIGHEST_RATE && { rate }),
    ...(limit && limit < model.window && { window: limit, windowSource: "learnt from an error" }),
  };
}

export const applyLessons = (model: Model, lessons: Lessons = {}): Model => ({
  ...model,
  ...(lessons.window && lessons.window < model.window && lessons),
  maxTokens: Math.min(model.maxTokens, lessons.maxTokens ?? Infinity),
  rate: lessons.rate ?? model.rate,
});
