import type { Measured } from '../harness/run-row.js';
import type { Figure } from '../job.js';
import type { Row, Target } from '../rows/row.js';

export const UNITS: Record<Figure, string> = {
  rate: 'msg/s',
  elapsed: 'ms to be ready',
  p50: 'ms at p50',
  p99: 'ms at p99',
  peakMemory: 'MiB at the peak',
  idleCpu: '% of a core',
  cpu: 'µs of CPU each',
};

export interface Sample extends Omit<Measured, 'rounds'> {
  figure: Figure;
  median: number;
  /** From the lowest round to the highest, as a share of the median. */
  spread: number;
  values: number[];
}

export interface Verdict extends Target {
  of: string;
  figure: Figure;
  value: number;
  /** Undefined if there is no limit. */
  met?: boolean;
}

export interface RowResult {
  name: string;
  title: string;
  samples: Sample[];
  verdicts: Verdict[];
}

export function summarize({ name, title, targets }: Row, measured: Measured[]): RowResult {
  const figures = [...new Set(targets.map(({ figure = 'rate' }) => figure))];
  const samples = figures.flatMap((figure) => measured.map((contender) => sampleOf(contender, figure)));
  return { name, title, samples, verdicts: targets.map((target) => judge(target, samples)) };
}

function sampleOf({ rounds, ...contender }: Measured, figure: Figure): Sample {
  const values = rounds.map((round) => round[figure]!);
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  const median = (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
  return { ...contender, figure, median, spread: (sorted.at(-1)! - sorted[0]) / median, values };
}

function judge(target: Target, samples: Sample[]): Verdict {
  const { of = 'ours', figure = 'rate', against, difference, atLeast, atMost } = target;
  const medianOf = (name: string): number =>
    samples.find((sample) => sample.name === name && sample.figure === figure)!.median;
  let value = medianOf(of);
  if (against) value = difference ? value - medianOf(against) : value / medianOf(against);
  const limited = atLeast !== undefined || atMost !== undefined;
  const met = limited ? value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity) : undefined;
  return { ...target, of, figure, value, met };
}

export function formatNumber(value: number): string {
  return value.toLocaleString('en', { maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0 });
}
