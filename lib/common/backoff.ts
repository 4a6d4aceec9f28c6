/**
 * The wait after the given failure, counted from 1: it doubles from `first` up to `longest`.
 * Up to a fifth is taken off at random, so that things that failed together don't retry together.
 */
export function backoff(failure: number, first: number, longest: number): number {
  return Math.round(Math.min(first * 2 ** (failure - 1), longest) * (1 - Math.random() / 5));
}
