import { closest, distance } from 'fastest-levenshtein';

/** The fix for a name that isn't known: the one that was probably meant, or else all of them. */
export function suggestName(unknown: string, known: readonly string[]): string {
  if (known.length === 0) return 'Remove it.';
  const lower = known.map((name) => name.toLowerCase());
  const nearest = closest(unknown.toLowerCase(), lower);
  return distance(unknown.toLowerCase(), nearest) <= Math.max(2, unknown.length / 3)
    ? `Did you mean "${known[lower.indexOf(nearest)]}"?`
    : `Use one of: ${known.join(', ')}.`;
}
