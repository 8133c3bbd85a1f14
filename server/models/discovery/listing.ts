import { z } from "zod";
import type { Price } from "../../config/models";
import { EFFORTS, type Effort } from "../../core/session";

/** A model as its entry in the configuration would describe it. */
export interface ListedModel {
  id: string;
  contextWindow?: number;
  maxTokens?: number;
  cost?: Price;
  efforts?: Effort[];
}

/** Servers fill in a field that they do not know with null, zero or another type. */
export const maybe = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> =>
  schema.optional().catch(undefined);

export const tokens = maybe(z.int().positive());

/** Those of a provider's levels that Tacet has, in rising order. Undefined if there are none. */
export function effortsAmong(levels: unknown[]): Effort[] | undefined {
  const efforts = EFFORTS.filter((effort) => levels.includes(effort));
  return efforts.length > 0 ? efforts : undefined;
}
