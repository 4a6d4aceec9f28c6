import type { VNode } from 'preact';
import type { Endpoint } from '../data/live.js';
import { linkTo } from '../data/route.js';
import { PauseOrResume } from '../endpoint/controls.js';
import { duration, number } from '../format.js';
import { Badge, StateBadge } from '../parts/badge.js';
import { Card, Empty } from '../parts/blocks.js';

const FIGURES: Record<string, (endpoint: Endpoint) => VNode | string> = {
  Pool: ({ pool }) => (
    <span>
      {pool.busy} / {pool.maxSize} <progress max={pool.maxSize} value={pool.busy} aria-hidden="true" />
    </span>
  ),
  Waiting: ({ pool }) => number(pool.waiting),
  Rate: ({ rate }) => `${number(rate)}/s`,
  'Handler p95': ({ handlerTime }) => duration(handlerTime.p95),
  Completed: ({ counts }) => number(counts.completed),
  Died: ({ counts }) => (counts.dead > 0 ? <strong class="bad">{number(counts.dead)}</strong> : '0'),
};

export function EndpointTable({ endpoints }: { endpoints: readonly Endpoint[] }): VNode {
  return (
    <Card title="Endpoints">
      {endpoints.length === 0 ? (
        <Empty title="No endpoints">This instance only sends, or no provider has @MessageDriven.</Empty>
      ) : (
        <table>
          <thead>
            <tr>
              <th>Endpoint</th>
              <th>State</th>
              {Object.keys(FIGURES).map((label) => (
                <th key={label} class="figure">
                  {label}
                </th>
              ))}
              <td />
            </tr>
          </thead>
          <tbody>
            {endpoints.map((endpoint) => (
              <Row key={endpoint.name} endpoint={endpoint} />
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}

function Row({ endpoint }: { endpoint: Endpoint }): VNode {
  const { name, destination, state, problem, pool } = endpoint;
  return (
    <tr>
      <th scope="row">
        <a href={linkTo(name)}>{name}</a>
        <p class="muted">
          <code>{destination}</code>
        </p>
        {problem && <p class="bad">{problem}</p>}
      </th>
      <td class="state">
        <StateBadge state={state} problem={problem} />{' '}
        {pool.saturated && <Badge tone="warn">Saturated</Badge>}
      </td>
      {Object.entries(FIGURES).map(([label, figure]) => (
        <td key={label} class="figure" data-label={label}>
          {figure(endpoint)}
        </td>
      ))}
      <td class="actions">
        <PauseOrResume endpoint={endpoint} />
      </td>
    </tr>
  );
}
