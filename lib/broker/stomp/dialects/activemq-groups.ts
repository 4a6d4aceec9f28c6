// ActiveMQ obeys JMSXGroupID, but leaves it out of a MESSAGE frame. Without it, a pool would run the
// messages of one group at once.
import type { FrameHeaders } from '../wire/frame.js';
import type { ConsumerHeaders, SubscribePlan, BrokerWindow } from './dialect.js';

/** Our own sends repeat the group here. */
export const GROUP_COPY = 'mdb_group';
const GROUPED = 'grouped-';
/** So many messages in a second, none of them grouped, send the consumer of groups to rest. */
const RUSH = 500;
const REST = 1000;

/**
 * A selector can still see the group, so a consumer of their own tells which messages have one.
 * An idle consumer makes the broker search its page at every acknowledgement, which costs a quarter of its
 * speed. So until the first group turns up, that consumer only looks in now and then during a rush.
 */
export function groupedApart(headers: FrameHeaders): SubscribePlan {
  const and = headers['selector'] === undefined ? '' : ` AND (${headers['selector']})`;
  let visits = 0;
  const nextVisit = (): ConsumerHeaders => ({
    ...headers,
    selector: `JMSXGroupID IS NOT NULL${and}`,
    id: GROUPED + ++visits,
  });
  let needed = false;
  let resting = false;
  let arrived = 0;
  let countedSince = 0;

  function onArrival(window: BrokerWindow, { subscription }: FrameHeaders): void {
    needed ||= subscription?.startsWith(GROUPED) ?? false;
    if (needed || resting) return;
    if (arrived++ === 0) countedSince = performance.now();
    if (arrived < RUSH) return;
    arrived = 0;
    if (performance.now() - countedSince > 1000) return;
    resting = true;
    window.removeConsumer(GROUPED + visits);
    // Counting from the receipt leaves out what was already on its way.
    setTimeout(() => window.addConsumer(nextVisit(), () => (resting = false)), REST).unref();
  }
  return { headers: { ...headers, selector: `JMSXGroupID IS NULL${and}` }, beside: nextVisit(), onArrival };
}

export function restoreGroup(headers: FrameHeaders): void {
  const group = headers[GROUP_COPY];
  if (group !== undefined) headers['JMSXGroupID'] = group;
  else if (headers['subscription']?.startsWith(GROUPED) && headers['JMSXGroupID'] === undefined) {
    // All other producers' groups count as one. It isn't enumerable, so that no copy takes it for real.
    Object.defineProperty(headers, 'JMSXGroupID', { value: '(unknown)' });
  }
}
