import { copyOf } from '../message/copies.js';
import { CallContext } from './delivery/call-context.js';
import type { Handler } from './delivery/message-context.js';
import type { EndpointSettings } from './endpoint-settings.js';

/** With the default window per slot, about a thousand moves share their confirmations. */
const MOVER_POOL_SIZE = 32;

/** An endpoint that moves a durable subscription's messages to the queue that `owner` consumes. */
export function feedSettings(owner: EndpointSettings): EndpointSettings {
  return {
    ...owner,
    feedsAddress: true,
    maxPoolSize: MOVER_POOL_SIZE,
    transactional: false,
    messagesPerTransaction: 1,
    redeliveryAttempts: Infinity,
    redeliveryInterval: undefined,
    prefetch: undefined,
    timeout: undefined,
    messageId: undefined,
    orderKey: undefined,
    batch: undefined,
    circuitBreaker: undefined,
  };
}

export const moveToQueue: Handler = (_body, context) => {
  const { scope, unit, first } = CallContext.callOf(context);
  const { broker, address: destination } = scope.settings;
  unit.outgoing.push(copyOf(first.delivery, first.copyId, { broker, destination }));
};
