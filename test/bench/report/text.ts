import { formatNumber, type RowResult, type Sample, UNITS, type Verdict } from './summary.js';

export function textOf({ name, title, samples, verdicts }: RowResult): string {
  return [`${title} (${name})`, ...samples.map(sampleLine), ...verdicts.map(verdictLine)].join('\n');
}

function sampleLine({ name, figure, median, spread, values, tuned = {} }: Sample): string {
  const notes = [
    values.length > 1 ? `spread ${Math.round(100 * spread)}%` : 'one round',
    ...Object.entries(tuned).map(([setting, value]) => `best at ${setting} ${value}`),
  ];
  return `  ${name.padEnd(20)}${formatNumber(median).padStart(9)} ${UNITS[figure].padEnd(18)}${notes.join(', ')}`;
}

function verdictLine({ of, against, figure, difference, value, atLeast, atMost, aim, met }: Verdict): string {
  const isRatio = against && !difference;
  const show = (amount: number): string => `${formatNumber(amount)}${isRatio ? 'x' : ''}`;
  const subject = against ? `${of} ${difference ? '-' : '/'} ${against}` : of;
  const goals = Object.entries({ 'at least': atLeast, 'at most': atMost, aim })
    .filter(([, goal]) => goal !== undefined)
    .map(([kind, goal]) => `${kind} ${show(goal!)}`);
  const mark = met === undefined ? '' : met ? 'met' : 'MISSED';
  const unit = isRatio ? '' : ` ${UNITS[figure]}`;
  return `  ${mark.padEnd(8)}${subject} = ${show(value)}${unit}${goals.length ? ` (${goals.join(', ')})` : ''}`;
}
