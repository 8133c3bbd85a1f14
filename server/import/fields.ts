import { isPrimitive } from "es-toolkit";

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

// Exports change without notice, so a field of another type counts as a missing one.
export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const recordsOf = (value: unknown): Fields[] => listOf(value).filter(isFields);
export const stringOf = (value: unknown): string => (typeof value === "string" ? value : "");
export const idOf = (value: unknown): string =>
  typeof value === "number" ? String(value) : stringOf(value);

// `String` and `Number` throw on an object that has a field called `toString`.
export const printed = (value: unknown): string => (isPrimitive(value) ? String(value) : "");
export const numberOf = (value: unknown): number => (isPrimitive(value) ? Number(value) : NaN);

/** Far more than `/pin` allows on any model. */
const PINNED_LENGTH = 100_000;

export function pinsOf(pins: unknown[]): string[] {
  let room = PINNED_LENGTH;
  return pins.map(stringOf).filter((pin) => pin && (room -= pin.length) >= 0);
}

/** For what is optional: no fields at all if the text is not a JSON object. */
export function parseFields(json: string): Fields {
  try {
    const value: unknown = JSON.parse(json);
    return isFields(value) ? value : {};
  } catch {
    return {};
  }
}

/** Epoch milliseconds, from those or from an ISO date. */
export function timeOf(value: unknown): number | undefined {
  if (typeof value !== "number" && typeof value !== "string") return undefined;
  // Ten digits are seconds: as milliseconds they would be a day in 1970.
  const scale = /^\d{10}(\.|$)/.test(String(value)) ? 1000 : 1;
  const time = new Date(/^[\d.]+$/.test(String(value)) ? Number(value) * scale : value).getTime();
  return Number.isNaN(time) ? undefined : time;
}
