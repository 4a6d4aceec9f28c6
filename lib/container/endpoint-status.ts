import { formatAddress } from '../message/address.js';
import { type Condition, conditionOf, type EndpointParts } from './endpoint-condition.js';
import type { EndpointScope } from './endpoint-scope.js';
import type { CircuitState } from './failure/circuit-breaker.js';
import type { EndpointCounts, LastError, Percentiles } from './statistics.js';
import { prefetchFor } from './window.js';

export interface PoolStatus {
  readonly maxSize: number;
  readonly busy: number;
  readonly free: number;
  /** Messages, or batches, that wait for a slot or for a database connection. */
  readonly waiting: number;
  /** How long the first of them has waited. */
  readonly longestWait: number;
  readonly maxWaitTime: number;
  readonly saturated: boolean;
  /** Connections to the broker that it consumes on. */
  readonly connections: number;
}

export interface WindowStatus {
  /** Messages delivered and not yet acknowledged. */
  readonly held: number;
  readonly prefetch: number;
  readonly bytes: number;
  readonly awaitingRedelivery: number;
  readonly full: boolean;
}

export interface EndpointStatus extends Condition {
  readonly name: string;
  readonly destination: string;
  readonly broker: string;
  readonly subscription: string | undefined;
  readonly partition: string | undefined;
  /** Undefined without the `circuitBreaker` option. */
  readonly circuit: CircuitState | undefined;
  /** The options in force. A function is shown as `[function]`. */
  readonly options: Readonly<Record<string, unknown>>;
  readonly pool: PoolStatus;
  readonly window: WindowStatus;
  readonly counts: Readonly<EndpointCounts>;
  /** Messages completed a second, over the last ten seconds. */
  readonly rate: number;
  /** Milliseconds, over the last 1,024 calls. */
  readonly handlerTime: Percentiles;
  readonly poolWait: Percentiles;
  readonly lastError: LastError | undefined;
}

export function statusOf(parts: EndpointParts): EndpointStatus {
  const { scope, breaker, worker, consumer } = parts;
  const { name, address, broker, partition, circuitBreaker } = scope.settings;
  const { statistics } = scope;
  const { size } = worker.schedule.pool;
  const window = consumer?.closed ? undefined : consumer?.intake.window;
  const prefetch = consumer?.prefetch ?? prefetchFor(scope.settings, size);
  return {
    name,
    destination: formatAddress(address),
    broker,
    subscription: address.kind === 'subscription' ? address.subscription : undefined,
    partition,
    ...conditionOf(parts),
    circuit: circuitBreaker && breaker.state,
    options: optionsOf(scope, size, prefetch),
    pool: poolStatusOf(parts),
    window: {
      held: window?.count ?? 0,
      prefetch,
      bytes: window?.bytes ?? 0,
      awaitingRedelivery: worker.schedule.sleeping,
      full: window?.full ?? false,
    },
    counts: { ...statistics.counts },
    rate: statistics.rate(),
    handlerTime: statistics.handlerTime.percentiles(),
    poolWait: statistics.poolWait.percentiles(),
    lastError: statistics.lastError,
  };
}

function poolStatusOf({ scope, worker, consumer, feed }: EndpointParts): PoolStatus {
  const { maxWaitTime } = scope.settings;
  const { pool } = worker.schedule;
  const { beginning } = worker;
  const busy = pool.busy - beginning.length;
  const now = scope.clock.now();
  const longestWait = Math.max(pool.longestWait, ...beginning.map(({ readyAt }) => now - readyAt));
  return {
    maxSize: pool.size,
    busy,
    free: Math.max(pool.size - busy, 0),
    waiting: pool.waiting + beginning.length,
    longestWait,
    maxWaitTime,
    saturated: !pool.held && longestWait > maxWaitTime,
    connections: [consumer, feed?.consumer].filter((each) => each?.state?.state === 'active').length,
  };
}

function optionsOf(
  { settings }: EndpointScope,
  maxPoolSize: number,
  prefetch: number,
): Record<string, unknown> {
  const { name, address, partition, deadMessageDestination, ...options } = settings;
  const inForce = {
    ...options,
    destination: formatAddress(address),
    deadMessageDestination: formatAddress(deadMessageDestination),
    maxPoolSize,
    prefetch,
  };
  const show = (_key: string, value: unknown): unknown =>
    typeof value === 'function' ? '[function]' : value;
  return JSON.parse(JSON.stringify(inForce, show)) as Record<string, unknown>;
}
