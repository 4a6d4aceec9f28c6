import { formatNumber, type RowResult, type Sample, UNITS } from './summary.js';

const WIDTH = 760;
const LINE = 22;
const BAR = { left: 160, longest: 440 };
const STYLE = `
  text { font: 13px system-ui, sans-serif; fill: #1f2328 }
  .title { font-weight: 600 }
  .page { fill: #fff } .peer { fill: #9aa4af } .ours { fill: #e0234e }
  @media (prefers-color-scheme: dark) { text { fill: #e6edf3 } .page { fill: #0d1117 } }`;

const escape = (text: string): string => text.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** A bar for each median. Each row has a scale of its own for each unit, from zero. */
export function chartOf(results: RowResult[]): string {
  const lines = results.flatMap(({ title, samples }) => [
    `<text class="title" x="12" y="15">${escape(title)}</text>`,
    ...samples.map((sample) => barOf(sample, samples)),
    '',
  ]);
  const height = (lines.length + 0.5) * LINE;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" viewBox="0 0 ${WIDTH} ${height}" role="img">`,
    `<title>Benchmark medians</title><style>${STYLE}</style><rect class="page" width="100%" height="100%"/>`,
    ...lines.map((line, index) => line && `<g transform="translate(0 ${(index + 0.5) * LINE})">${line}</g>`),
    '</svg>\n',
  ].join('\n');
}

function barOf({ name, figure, median, isPeer }: Sample, all: Sample[]): string {
  const largest = Math.max(...all.filter((other) => other.figure === figure).map((other) => other.median));
  const length = Math.round((BAR.longest * median) / largest);
  return (
    `<text x="${BAR.left - 8}" y="15" text-anchor="end">${escape(name)}</text>` +
    `<rect class="${isPeer ? 'peer' : 'ours'}" x="${BAR.left}" y="3" width="${length}" height="16" rx="2"/>` +
    `<text x="${BAR.left + length + 8}" y="15">${formatNumber(median)} ${UNITS[figure]}</text>`
  );
}
