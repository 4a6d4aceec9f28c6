import type { BrokerWindow } from './dialect.js';

const PAGE_SIZE = 200;
/** Consumers share a page, so one of them may see only a part of it before the queue stops. */
const PART_OF_PAGE = PAGE_SIZE / 8;
/** An acknowledgement within this time does the same as a nudge, for nothing. */
const PATIENCE = 10;
const TAKES_NOTHING = { id: 'nudge', selector: '1 = 0', 'activemq.prefetchSize': '0' };

/**
 * A queue pages in more of its backlog only when something wakes it, so a batch that acknowledges nothing
 * would never fill. A consumer that comes and goes wakes it.
 */
export function backlogNudge(destination: string, prefetch: number): (window: BrokerWindow) => void {
  let waiting = false;
  const mayBeStuck = ({ count, arrivedSinceAck }: BrokerWindow): boolean =>
    arrivedSinceAck >= PART_OF_PAGE && count < prefetch && prefetch > PAGE_SIZE;
  let nudgedAt = 0;

  return (window) => {
    if (window.arrivedSinceAck <= nudgedAt) nudgedAt = 0;
    if (waiting || !mayBeStuck(window) || window.arrivedSinceAck < nudgedAt + PART_OF_PAGE) return;
    waiting = true;
    setTimeout(() => {
      waiting = false;
      if (!mayBeStuck(window)) return;
      nudgedAt = window.arrivedSinceAck;
      window.addConsumer({ ...TAKES_NOTHING, destination });
      window.removeConsumer(TAKES_NOTHING.id);
    }, PATIENCE).unref();
  };
}
