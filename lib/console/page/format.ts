const numbers = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

type Units = readonly [name: string, size: number][];

const TIME: Units = [
  ['ms', 1],
  ['s', 1000],
  ['min', 60_000],
  ['h', 3_600_000],
  ['d', 86_400_000],
];
const SIZE: Units = [
  ['B', 1],
  ['KiB', 2 ** 10],
  ['MiB', 2 ** 20],
];

function inUnits(value: number, units: Units): string {
  const [name, size] = units.findLast(([, size]) => value >= size) ?? units[0]!;
  return `${number(value >= 10 * size ? Math.round(value / size) : value / size)}\u00a0${name}`;
}

export const number = (value: number): string => numbers.format(value);
export const duration = (milliseconds: number): string => inUnits(milliseconds, TIME);
export const size = (bytes: number): string => inUnits(bytes, SIZE);
export const plural = (count: number, noun: string): string =>
  `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

/** A dead message that another system wrote may carry no time. */
export const moment = (iso: string | null): string => (iso ? moments.format(new Date(iso)) : 'Unknown');

/** `circuit-open` becomes `Circuit open`. */
export const words = (name: string): string =>
  name.replace(/(?<!non)-/g, ' ').replace(/^./, (first) => first.toUpperCase());
