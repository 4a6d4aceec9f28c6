import type { VNode } from 'preact';
import type { Live } from '../data/live.js';
import { StateBadge } from '../parts/badge.js';
import { Card } from '../parts/blocks.js';
import { Figures } from '../parts/figures.js';
import { EndpointTable } from './endpoint-table.js';
import { Transactions } from './transactions.js';

export function OverviewPage({ live }: { live: Live }): VNode {
  return (
    <>
      <h1 class="unseen">Overview</h1>
      <Figures live={live} endpoints={live.endpoints} />
      <EndpointTable endpoints={live.endpoints} />
      <div class="columns">
        <Connections connections={live.connections} />
        <Transactions />
      </div>
    </>
  );
}

function Connections({ connections }: Pick<Live, 'connections'>): VNode {
  return (
    <Card title="Connections">
      <ul class="list">
        {connections.map(({ name, state, url, server, error }) => (
          <li key={name}>
            <div class="spread">
              <strong>{name}</strong>
              <StateBadge state={state} />
            </div>
            <p class="muted">
              <code>{url}</code>
              {server && ` · ${server}`}
            </p>
            {error && <p class="bad">{error}</p>}
          </li>
        ))}
      </ul>
    </Card>
  );
}
