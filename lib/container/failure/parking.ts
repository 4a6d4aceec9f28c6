import { longestHold } from '../ack-deadline.js';
import type { EndpointScope } from '../endpoint-scope.js';
import type { Job } from '../scheduling/job.js';

/** A shorter wait costs less in the window than a trip through the log would. */
const SHORTEST_PARKED_WAIT = 500;

/** Whether a copy at the back of the queue can stand in for the job. One with a key has a place to keep. */
export function canRequeue({ settings, brokers, parking }: EndpointScope, job: Job): boolean {
  if (!parking || settings.feedsAddress || job.stale || job.messages.length > 1 || job.keys.size > 0)
    return false;
  return brokers.get(settings.broker).traits?.canRequeue(settings.address) ?? false;
}

/** Whether the job should wait outside the process, where it holds up no other message. */
export function shouldPark(scope: EndpointScope, job: Job, wait: number, sleeping: number): boolean {
  if (!canRequeue(scope, job)) return false;
  const [{ window, arrivedAt }] = job.messages;
  if (scope.log.durable) return wait >= SHORTEST_PARKED_WAIT || sleeping >= window.prefetch / 4;
  return scope.clock.now() - arrivedAt + wait > longestHold(scope);
}
