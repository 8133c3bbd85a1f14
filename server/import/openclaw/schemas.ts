import { z } from "zod";
import type { CustomEntry } from "../../core/entries";
import { LIMITS } from "../../core/limits";

/**
 * Besides those that any entry has. A field that the type gains must be named in its schema, or it
 * would not come back from an archive.
 */
export type EveryField<T> = Record<Exclude<keyof T, keyof CustomEntry>, z.ZodType>;

/** A malformed value counts as a missing one. */
export const optional = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> =>
  schema.optional().catch(undefined);

/** Its length is checked before any item is. */
export function list<T extends z.ZodType>(
  item: T,
  most: number = LIMITS.importParts,
): z.ZodType<z.output<T>[]> {
  const fits = (items: unknown): boolean => Array.isArray(items) && items.length <= most;
  return z.custom<z.input<T>[]>(fits).pipe(z.array(item));
}
