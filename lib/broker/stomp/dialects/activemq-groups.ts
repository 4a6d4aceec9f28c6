// ActiveMQ obeys JMSXGroupID, but leaves it out of a MESSAGE frame. Without it, a pool would run the
// messages of one group at once.
import type { FrameHeaders } from '../wire/frame.js';
import type { SubscribePlan } from './dialect.js';

/** Our own sends repeat the group here. */
export const GROUP_COPY = 'mdb_group';
const GROUPED = 'grouped';

/** A selector can still see the group, so a consumer of their own tells which messages have one. */
export function groupedApart(headers: FrameHeaders): SubscribePlan {
  const and = headers['selector'] === undefined ? '' : ` AND (${headers['selector']})`;
  return {
    headers: { ...headers, selector: `JMSXGroupID IS NULL${and}` },
    beside: { ...headers, selector: `JMSXGroupID IS NOT NULL${and}`, id: GROUPED },
  };
}

export function restoreGroup(headers: FrameHeaders): void {
  const group = headers[GROUP_COPY];
  if (group !== undefined) headers['JMSXGroupID'] = group;
  else if (headers['subscription'] === GROUPED && headers['JMSXGroupID'] === undefined) {
    // All other producers' groups count as one. It isn't enumerable, so that no copy takes it for real.
    Object.defineProperty(headers, 'JMSXGroupID', { value: '(unknown)' });
  }
}
