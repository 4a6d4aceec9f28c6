import { isDeepStrictEqual } from 'node:util';
import { SendRefusedError } from '../common/errors.js';
import { DEFAULT_BROKER } from '../message/message.js';
import { Runtime } from '../module/runtime.js';
import type { MessageProducer } from '../producer/message-producer.js';
import { UnitOfWork } from '../transaction/unit-of-work.js';

export interface Route {
  readonly producer: MessageProducer;
  readonly broker: string;
}

/**
 * Inside a handler, an event goes through the producer of that handler's container, whatever connection the
 * client has of its own. Only that one holds it back until the handler has succeeded.
 */
export function routeFor(client: Runtime, broker: string = DEFAULT_BROKER): Route {
  const unit = UnitOfWork.current();
  const handlers = unit?.state === 'committed' ? undefined : unit && Runtime.of(unit.owner);
  if (!unit || !handlers || handlers === client) return { producer: client.producer, broker };

  const wanted = brokersOf(client).get(broker);
  const same = [...brokersOf(handlers)].find(([, urls]) => isDeepStrictEqual(urls, wanted));
  if (same) return { producer: handlers.producer, broker: same[0] };
  throw new SendRefusedError(
    `Endpoint "${unit.endpoint}" emits through a MessageDrivenClient whose "url" its container doesn't have, so ` +
      'a rollback could not hold the event back. List that URL in "brokers", or emit in context.outsideTransaction().',
  );
}

function brokersOf({ settings }: Runtime): Map<string, string[]> {
  const named = Object.entries({ [DEFAULT_BROKER]: settings, ...settings.brokers });
  return new Map(named.map(([name, { url }]) => [name, [url].flat()]));
}
