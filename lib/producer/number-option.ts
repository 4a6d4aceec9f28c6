import { inspect } from 'node:util';

const TEN_YEARS = 10 * 365 * 24 * 3600 * 1000;
const DURATION = { least: 0, most: TEN_YEARS, words: 'a number of milliseconds from 0 to ten years' };

const RANGES = {
  delay: DURATION,
  timeToLive: DURATION,
  timeout: { least: 1, most: Number.MAX_SAFE_INTEGER, words: 'a finite number of milliseconds, 1 or more' },
  priority: { least: 0, most: 9, words: 'a number from 0 to 9' },
};

/** Reads an option of a send. It may be a text, as from a header or the environment. */
export function numberOption(name: keyof typeof RANGES, value: unknown): number | undefined {
  if (value === undefined) return undefined;
  const { least, most, words } = RANGES[name];
  const number = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  if (typeof number === 'number' && number >= least && number <= most) return number;
  const given = inspect(value, { depth: -1, maxStringLength: 50 });
  throw new RangeError(`"${name}" must be ${words}, not ${given}`);
}
