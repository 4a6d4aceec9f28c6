import { refusal } from '../../check-message.js';
import { BrokerError } from '../connection/broker-error.js';
import { type ProvenRoutes, routeOf } from './proven-routes.js';
import type { SendQueue } from './send-queue.js';

/**
 * Decides what becomes of the sends that were in flight when a connection ended. Only one that was alone can
 * be found at fault, and the rest are sent again. True if a message was to blame, or may have been.
 */
export function blame(queue: SendQueue, proven: ProvenRoutes, cause: Error): boolean {
  const recalled = queue.recall();
  const answered = cause instanceof BrokerError;
  for (const send of recalled) {
    // A lost connection is most likely the network's doing, unless it happens again.
    send.suspect ||= ++send.losses > 1 || answered;
    proven.delete(send.message);
  }
  const [send] = recalled;
  if (!send || recalled.length > 1) return answered && recalled.length > 0;

  const { message } = send;
  send.strikes++;
  if (answered && (cause.lasting || cause.full)) {
    // The others for that destination would each cost a connection, and get the same answer.
    const route = routeOf(message);
    for (const other of queue.waiting.toArray()) {
      if (routeOf(other.message) !== route) continue;
      const words = `the broker said "${cause.message}"`;
      const fix = 'Check the destination and the permissions of the login';
      const error = cause.full
        ? queue.unavailable(other.message, words)
        : refusal(other.message, `${words}. ${fix}`);
      queue.settle(other, error);
    }
  } else if (answered && send.strikes >= 3) {
    // A broker that is shutting down may answer anything with an error, but it doesn't come back for more.
    queue.settle(send, refusal(message, `the broker said "${cause.message}"`));
  } else if (send.strikes >= 5) {
    const words = "the broker closed each connection that carried it. Check its size and the queue's limits";
    queue.settle(send, queue.unavailable(message, words));
  }
  return answered || send.settled;
}
