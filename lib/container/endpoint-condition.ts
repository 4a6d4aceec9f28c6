import { ConfigurationError } from '../common/errors.js';
import type { Consumer } from './consumer.js';
import type { Worker } from './delivery/worker.js';
import type { EndpointScope } from './endpoint-scope.js';
import type { EndpointState } from './events.js';
import type { CircuitBreaker } from './failure/circuit-breaker.js';
import type { DatabaseOutage } from './failure/database-outage.js';

export interface Condition {
  readonly state: EndpointState;
  /** What keeps it from doing its work. Health is down while there is one. */
  readonly problem?: string;
}

export interface EndpointParts {
  readonly scope: EndpointScope;
  readonly intent: 'none' | 'run' | 'pause' | 'stop';
  readonly outage: DatabaseOutage;
  readonly breaker: CircuitBreaker;
  readonly worker: Worker;
  readonly consumer: Consumer | undefined;
  readonly feed: EndpointParts | undefined;
}

export function conditionOf(parts: EndpointParts): Condition {
  const { scope, intent, outage, breaker, worker, consumer, feed } = parts;
  const { settings, brokers } = scope;
  if (!settings.enabled) return { state: 'disabled' };
  if (intent !== 'run')
    return { state: ({ none: 'starting', pause: 'paused', stop: 'stopped' } as const)[intent] };
  if (outage.problem) return { state: 'suspended', problem: outage.problem };
  if (breaker.state === 'open' || (breaker.state === 'half-open' && !consumer?.state))
    return { state: 'circuit-open' };

  const broker = brokers.get(settings.broker);
  if (!broker.traits) {
    const { url, error = 'it has not answered yet' } = broker.status();
    return { state: 'suspended', problem: `The broker at ${url} is unavailable: ${error}` };
  }
  const subscription = consumer?.state;
  if (subscription?.state === 'down') {
    const { cause } = subscription;
    return { state: cause instanceof ConfigurationError ? 'failed' : 'suspended', problem: cause.message };
  }
  const fed = feed && conditionOf(feed);
  if (fed?.problem) return fed;
  const state = subscription?.state === 'standby' ? 'standby' : subscription ? 'running' : 'starting';
  return { state, problem: worker.departures.problem ?? consumer?.intake.problem };
}
