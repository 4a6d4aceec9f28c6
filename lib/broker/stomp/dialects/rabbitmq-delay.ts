import type { OutgoingMessage } from '../../../message/message.js';
import { refusal } from '../../check-message.js';
import type { SendPlan } from './dialect.js';

const SHORTEST_STEP = 256;
const LONGEST_DELAY = 2 ** 32 - 1;

/**
 * Parks the message in a queue that has no consumer, and that passes on whatever expires. Only the head of a
 * queue expires, so similar delays share a queue: a message is late by an eighth or 256 ms at most.
 */
export function delayedPlan(
  message: OutgoingMessage,
  headers: SendPlan['headers'],
  queue: string | undefined,
): SendPlan {
  const { destination, expiresAt, notBefore = 0 } = message;
  const delay = Math.max(Math.ceil(notBefore - Date.now()), 0) + 1;
  if (destination.kind === 'native' || expiresAt !== undefined || delay > LONGEST_DELAY) {
    const cause = 'RabbitMQ can delay only for a queue or topic, up to 49 days, and with no timeToLive';
    throw refusal(message, `${cause}. Set dataSource, so that the database holds the message`);
  }
  const step = Math.max(2 ** (Math.floor(Math.log2(delay)) - 3), SHORTEST_STEP);
  const target = queue === undefined ? `topic.${destination.name}` : `queue.${queue}`;
  return {
    declare: queue === undefined ? undefined : headers.destination,
    headers: {
      ...headers,
      destination: `/queue/mdb.delay.${Math.ceil(delay / step) * step}.${target}`,
      expiration: String(delay),
      'x-dead-letter-exchange': queue === undefined ? 'amq.topic' : '',
      'x-dead-letter-routing-key': queue ?? destination.name,
    },
  };
}
