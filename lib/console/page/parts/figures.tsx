import type { VNode } from 'preact';
import type { AlignedData } from 'uplot';
import type { Endpoint, Live, Sample } from '../data/live.js';
import { number } from '../format.js';
import { Card } from './blocks.js';
import { Chart, type Line } from './chart.js';

type Figure = (endpoint: Sample['endpoints'][number]) => number;

const THROUGHPUT: (Line & { figure: Figure })[] = [
  { label: 'Completed', colour: '--accent', figure: ({ counts }) => counts.completed },
  { label: 'Redelivered', colour: '--warn', figure: ({ counts }) => counts.redelivered },
  { label: 'Died', colour: '--bad', figure: ({ counts }) => counts.dead },
];

const POOL: typeof THROUGHPUT = [
  { label: 'Busy', colour: '--accent', figure: ({ pool }) => pool.busy },
  { label: 'Waiting', colour: '--warn', figure: ({ pool }) => pool.waiting },
  { label: 'Size', colour: '--muted', dashed: true, figure: ({ pool }) => pool.maxSize },
];

const COUNTS = { completed: 'Completed', redelivered: 'Redelivered', dead: 'Died', duplicates: 'Duplicates' };

const sum = <Item,>(items: readonly Item[], of: (item: Item) => number): number =>
  items.reduce((total, item) => total + of(item), 0);

/** The counts and charts of one endpoint, or of several added up. */
export function Figures({ live, endpoints }: { live: Live; endpoints: readonly Endpoint[] }): VNode {
  const names = new Set(endpoints.map(({ name }) => name));
  const times = live.history.map(({ time }) => time / 1000);
  const totals = ({ figure }: { figure: Figure }): number[] =>
    live.history.map((sample) => sum(sample.endpoints, (each) => (names.has(each.name) ? figure(each) : 0)));
  const perSecond = (values: number[]): (number | null)[] =>
    values.map((value, at) => (at === 0 ? null : (value - values[at - 1]!) / (times[at]! - times[at - 1]!)));
  const throughput: AlignedData = [times, ...THROUGHPUT.map(totals).map(perSecond)];

  return (
    <>
      <dl class="tiles">
        <Tile label="Rate" unit="a second" value={sum(endpoints, ({ rate }) => rate)} />
        {Object.entries(COUNTS).map(([count, label]) => (
          <Tile
            key={count}
            label={label}
            unit="since start"
            alarming={count === 'dead'}
            value={sum(endpoints, ({ counts }) => counts[count as keyof typeof COUNTS])}
          />
        ))}
      </dl>
      <div class="columns">
        <Card title="Throughput" actions={<span class="muted">messages a second</span>}>
          <Chart label="Chart of throughput" lines={THROUGHPUT} data={throughput} />
        </Card>
        <Card title="Pool use" actions={<span class="muted">handlers</span>}>
          <Chart label="Chart of pool use" lines={POOL} data={[times, ...POOL.map(totals)]} />
        </Card>
      </div>
    </>
  );
}

function Tile(props: { label: string; value: number; unit: string; alarming?: boolean }): VNode {
  return (
    <div class="card">
      <dt>{props.label}</dt>
      <dd>
        <strong class={props.alarming && props.value > 0 ? 'bad' : undefined}>{number(props.value)}</strong>{' '}
        {props.unit}
      </dd>
    </div>
  );
}
