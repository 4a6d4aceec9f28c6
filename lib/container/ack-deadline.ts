import type { EndpointScope } from './endpoint-scope.js';

/** How long the broker lets a message go unacknowledged. */
export function ackDeadline({ brokers, settings }: EndpointScope): number {
  return brokers.get(settings.broker).traits?.ackDeadline ?? Infinity;
}

/** How long a message may wait by design. The rest of the deadline is for its turn and its handler. */
export function longestHold(scope: EndpointScope): number {
  return ackDeadline(scope) / 2;
}
