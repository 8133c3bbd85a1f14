/** Each probe is a paid request, so no more than this many parts are searched for one by one. */
const MOST_FOUND = 4;

/** The largest count that passes, given that `low` does and `high` does not. */
async function lastPassing(
  low: number,
  high: number,
  passes: (count: number) => Promise<boolean>,
): Promise<number> {
  if (high - low <= 1) return low;
  const middle = Math.floor((low + high) / 2);
  return (await passes(middle))
    ? lastPassing(middle, high, passes)
    : lastPassing(low, middle, passes);
}

/**
 * Finds the parts without which a request is accepted. It is known to fail with them all and to
 * pass with none. `trusted` is how many of the first parts were in the last one that went through.
 */
export async function findRejected<Part>(
  parts: Part[],
  trusted: number,
  isAcceptedWithout: (parts: Part[]) => Promise<boolean>,
): Promise<Part[]> {
  const found: Part[] = [];
  const passesUpTo = (end: number): Promise<boolean> =>
    isAcceptedWithout([...found, ...parts.slice(end)]);

  const trustHolds = trusted > 0 && trusted < parts.length && (await passesUpTo(trusted));
  let cleared = trustHolds ? trusted : 0;
  while (found.length < MOST_FOUND) {
    const at = await lastPassing(cleared, parts.length, passesUpTo);
    cleared = at + 1;
    found.push(...parts.slice(at, cleared));
    if (cleared === parts.length || (await passesUpTo(parts.length))) return found;
  }

  // Of the parts that are still in doubt, the newest stretch that passes stays.
  const allBut = (kept: number): Part[] => [...found, ...parts.slice(cleared, parts.length - kept)];
  return allBut(
    await lastPassing(0, parts.length - cleared, (kept) => isAcceptedWithout(allBut(kept))),
  );
}
