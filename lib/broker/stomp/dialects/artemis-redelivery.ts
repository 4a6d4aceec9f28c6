import type { SubscribePlan } from './dialect.js';

/**
 * After a lost connection, Artemis may mark only the oldest unacknowledged message as redelivered. The rest of
 * that window follows it, and unmarked it would lose its attempts and its crashes.
 */
export function markingTheRest(prefetch: number, plan: SubscribePlan): SubscribePlan {
  let unmarked = 0;
  const onArrival: SubscribePlan['onArrival'] = (window, headers) => {
    if (headers['redelivered'] === 'true') unmarked = prefetch - 1;
    else if (unmarked-- > 0) headers['redelivered'] = 'true';
    plan.onArrival?.(window, headers);
  };
  return { ...plan, onArrival };
}
