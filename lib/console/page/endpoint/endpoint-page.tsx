import type { VNode } from 'preact';
import type { Endpoint, Live } from '../data/live.js';
import { duration, moment, number, size, words } from '../format.js';
import { Badge, StateBadge } from '../parts/badge.js';
import { Alert, Card, Facts } from '../parts/blocks.js';
import { Figures } from '../parts/figures.js';
import { PauseOrResume, Resize } from './controls.js';
import { DeadMessages } from './dead-messages.js';

export function EndpointPage({ live, endpoint }: { live: Live; endpoint: Endpoint }): VNode {
  const { name, destination, broker, state, problem, pool, options } = endpoint;
  return (
    <>
      <div class="spread heading">
        <div>
          <div class="row">
            <a href="#">Endpoints</a>
            <span class="muted">/</span>
            <h1>{name}</h1>
            <StateBadge state={state} problem={problem} />
            {pool.saturated && <Badge tone="warn">Saturated</Badge>}
          </div>
          <p class="muted">
            <code>{destination}</code> on the broker “{broker}”
          </p>
        </div>
        <div class="row">
          <Resize endpoint={endpoint} />
          <PauseOrResume endpoint={endpoint} />
        </div>
      </div>
      {problem && <Alert title="It can't do its work">{problem}</Alert>}
      <Figures live={live} endpoints={[endpoint]} />
      <DeadMessages endpoint={endpoint} replay={live.replays.find((each) => each.endpoint === name)} />
      <div class="columns">
        <Card title="Details">
          <Facts rows={detailsOf(endpoint)} />
        </Card>
        <Card title="Options in force">
          <Facts
            rows={Object.entries(options).map(([option, value]) => [
              option,
              typeof value === 'string' ? value : JSON.stringify(value),
            ])}
          />
        </Card>
      </div>
    </>
  );
}

function detailsOf(endpoint: Endpoint): [string, string][] {
  const { counts, handlerTime, poolWait, pool, window, circuit, lastError } = endpoint;
  const spread = ({ p50, p95, p99 }: typeof poolWait): string => [p50, p95, p99].map(duration).join(' · ');
  return [
    ['Received', number(counts.received)],
    ['Handler p50 · p95 · p99', spread(handlerTime)],
    ['Pool wait p50 · p95 · p99', spread(poolWait)],
    ['Longest wait now', `${duration(pool.longestWait)} of ${duration(pool.maxWaitTime)}`],
    [
      'Prefetch window',
      `${window.held} of ${window.prefetch}, ${size(window.bytes)}${window.full ? ', full' : ''}`,
    ],
    ['Awaiting redelivery', number(window.awaitingRedelivery)],
    ['Connections', number(pool.connections)],
    ['Circuit breaker', words(circuit ?? 'none')],
    ['Last error', lastError ? `${lastError.type}: ${lastError.message}\n${moment(lastError.at)}` : 'None'],
  ];
}
