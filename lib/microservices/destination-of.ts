import { inspect } from 'node:util';

const DEEPEST = 8;

/** A string is the destination. An object is spelled out in the order of its keys: `{ cmd: 'sum' }` is `cmd.sum`. */
export function destinationOf(pattern: unknown): string {
  const spell = (part: unknown, depth: number): string[] => {
    if (['string', 'number', 'boolean'].includes(typeof part)) return [String(part)];
    if (typeof part !== 'object' || part === null || depth > DEEPEST) {
      throw new TypeError(
        `The pattern ${inspect(pattern)} names no destination. Use a string, a number, or an object of those.`,
      );
    }
    return Object.keys(part)
      .sort()
      .flatMap((key) => [key, ...spell(Reflect.get(part, key), depth + 1)]);
  };
  return spell(pattern, 0).join('.');
}
