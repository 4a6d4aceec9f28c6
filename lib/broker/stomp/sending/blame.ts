import type { OutgoingMessage } from '../../../message/message.js';
import { refusal } from '../../check-message.js';
import { BrokerError } from '../connection/broker-error.js';
import type { Dialect } from '../dialects/dialect.js';
import { routeOf } from './proven-routes.js';
import type { PendingSend, SendQueue } from './send-queue.js';

/** A broker that is shutting down may answer anything with an error, but it doesn't come back for more. */
const ERRORS_TO_BELIEVE = 3;
const SILENT_CLOSES_TO_BELIEVE = 5;

/**
 * Decides what becomes of the sends that were in flight when a connection ended. Only one that was alone can
 * be found at fault, and the rest are sent again. True if a message was to blame, or may have been.
 */
export function blame(recalled: PendingSend[], cause: Error, queue: SendQueue, dialect: Dialect): boolean {
  const answered = cause instanceof BrokerError;
  // A lost connection is most likely the network's doing, unless it happens again.
  for (const send of recalled) send.suspect ||= ++send.losses > 1 || answered;
  const [send] = recalled;
  if (!send) return false;
  if (recalled.length > 1) return answered;

  send.strikes++;
  if (!answered) {
    if (send.strikes < SILENT_CLOSES_TO_BELIEVE) return false;
    const words = "the broker closed each connection that carried it. Check its size and the queue's limits";
    queue.settle(send, queue.unavailable(send.message, words));
  } else if (cause.lasting || cause.full || send.strikes >= ERRORS_TO_BELIEVE) {
    const byDestination = cause.lasting || cause.full || (cause.unrouted && !dialect.objection(send.message));
    // The others for that destination would each cost a connection, and get the same answer.
    const route = routeOf(send.message);
    const failed = byDestination
      ? queue.waiting.toArray().filter((each) => routeOf(each.message) === route)
      : [send];
    for (const each of failed) queue.settle(each, verdict(each.message, cause, queue));
  }
  return true;
}

function verdict(message: OutgoingMessage, cause: BrokerError, queue: SendQueue): Error {
  const words = `the broker said "${cause.message}"`;
  if (cause.full) return queue.unavailable(message, words);
  return refusal(message, `${words}. Check the destination, the login's permissions and the broker's log`);
}
