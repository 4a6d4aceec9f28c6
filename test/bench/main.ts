// `npm run bench [-- rows] [--quick] [--rounds n] [--json file] [--svg file] [--profile folder] [--list]`
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { runRow } from './harness/run-row.js';
import { Servers } from './harness/servers.js';
import { chartOf } from './report/chart.js';
import { type RowResult, summarize } from './report/summary.js';
import { textOf } from './report/text.js';
import { chooseRows, listRows } from './rows/index.js';

const { values: options, positionals: names } = parseArgs({
  allowPositionals: true,
  options: {
    quick: { type: 'boolean', default: false },
    rounds: { type: 'string' },
    json: { type: 'string' },
    svg: { type: 'string' },
    profile: { type: 'string' },
    list: { type: 'boolean' },
  },
});

if (options.list) {
  console.log(listRows());
  process.exit();
}

const rows = chooseRows(names);
const { quick, profile } = options;
const rounds = Number(options.rounds ?? (quick ? 1 : 5));
if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds takes a whole number from 1 up.');

execFileSync('npx', ['tsc', '--project', 'tsconfig.json', '--noCheck'], { stdio: 'inherit' });

const machine = `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}`;
console.log(quick ? 'A quick run shows that the rows work. Its figures mean nothing.' : machine);

const results: RowResult[] = [];
const servers = new Servers();
for (const row of rows) {
  try {
    await servers.keepOnlyFor(row);
    const result = summarize(row, await runRow(row, servers, { quick, rounds, profile }));
    results.push(result);
    console.log(`\n${textOf(result)}`);
  } catch (error) {
    console.error(`\n${row.name} failed:`, error);
    process.exitCode = 1;
  }
}
await servers.dispose();

if (options.json) writeFileSync(options.json, `${JSON.stringify({ machine, quick, results }, null, 2)}\n`);
if (options.svg) writeFileSync(options.svg, chartOf(results));
