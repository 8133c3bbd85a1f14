/** Each probe is a paid request. Past this many, all that is still in doubt is left out. */
const MOST_PROBES = 40;

/**
 * Finds the parts of a rejected request without which it is accepted, or nothing if there are none.
 * `trusted` is how many of the first parts were in the last request that went through.
 */
export async function findRejected(
  parts: string[],
  trusted: number,
  isAcceptedWithout: (parts: string[]) => Promise<boolean>,
): Promise<string[] | undefined> {
  const found: string[] = [];
  let probes = 0;
  /** Whether the request passes without what was found, and without all from `start` on. */
  const passesUpTo = (start: number): Promise<boolean> => (
    probes++,
    isAcceptedWithout([...found, ...parts.slice(start)])
  );

  let good = trusted < parts.length && (await passesUpTo(trusted)) ? trusted : 0;
  if (good === 0 && !(await passesUpTo(0))) return undefined;
  while (good < parts.length && probes < MOST_PROBES) {
    for (let bad = parts.length; bad - good > 1;) {
      const middle = Math.floor((good + bad) / 2);
      if (await passesUpTo(middle)) good = middle;
      else bad = middle;
    }
    found.push(...parts.slice(good, ++good));
    if (good < parts.length && (await passesUpTo(parts.length))) return found;
  }
  return [...found, ...parts.slice(good)];
}
