import type { Attributes } from '@opentelemetry/api';
import type { Brokers } from '../broker/brokers.js';
import type { Address } from '../message/address.js';

export const INSTRUMENTATION_SCOPE = 'nestjs-message-driven';

/** The attributes that OpenTelemetry's messaging conventions give to spans and metrics alike. */
export function operationAttributes(
  operation: 'send' | 'process',
  brokers: Brokers,
  broker: string,
  address: Address,
): Attributes {
  const server = brokers.get(broker).status().server ?? '';
  return {
    'messaging.system': /activemq|rabbitmq|memory/.exec(server.toLowerCase())?.[0] ?? 'stomp',
    'messaging.operation.name': operation,
    'messaging.operation.type': operation,
    'messaging.destination.name': address.name,
    ...(address.kind === 'subscription' && {
      'messaging.destination.subscription.name': address.subscription,
    }),
  };
}

export const ENDPOINT_ATTRIBUTE = 'mdb.endpoint';
