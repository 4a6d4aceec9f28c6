/** Splits the items, in order, into runs of at most `count` items and `weight`. No run is empty. */
export function* chunks<T>(
  items: readonly T[],
  count: number,
  weight = Infinity,
  weigh: (item: T) => number = () => 0,
): Generator<T[]> {
  let chunk: T[] = [];
  let total = 0;
  for (const item of items) {
    total += weigh(item);
    if (chunk.length === count || (total > weight && chunk.length > 0)) {
      yield chunk;
      chunk = [];
      total = weigh(item);
    }
    chunk.push(item);
  }
  if (chunk.length > 0) yield chunk;
}
