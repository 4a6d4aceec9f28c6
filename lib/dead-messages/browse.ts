import type { Broker, Delivery, Subscription } from '../broker/broker.js';
import type { CopyTarget } from '../message/copies.js';
import { HEADER } from '../message/header-names.js';
import { isDeadOf, requestFor } from './inspection.js';
import type { Page } from './page.js';
import { Walk } from './walk.js';

/** A browser gets slower with each message. Past these, a walk takes over. */
const DEEPEST_BROWSE = 2000;
const LONGEST_BROWSE = 5000;

/**
 * Fills the page by browsing, which touches no message. False if that can't be done: a browser may be shown
 * only the head of a queue, and isn't told whether there is more.
 */
export async function browseInto(
  page: Page,
  broker: Broker,
  queue: CopyTarget,
  endpoint: string,
): Promise<boolean> {
  if (page.end > DEEPEST_BROWSE) return false;
  let complete = false;
  async function browseTo(marker?: string): Promise<void> {
    page.clear();
    await browse(broker, queue, endpoint, (delivery) => {
      if (complete) return true;
      if (isDeadOf(endpoint, delivery)) page.add(delivery);
      complete = page.full || (marker !== undefined && delivery.headers[HEADER.marker] === marker);
      return complete;
    });
  }
  await browseTo();
  if (complete) return true;
  // This walk takes nothing but its marker. A browser that is shown the marker has been shown everything.
  await new Walk(broker, queue, undefined, { satisfied: () => false, visit() {}, atEnd: browseTo }).run();
  return complete;
}

async function browse(
  broker: Broker,
  queue: CopyTarget,
  endpoint: string,
  isEnough: (delivery: Delivery) => boolean,
): Promise<void> {
  let subscription: Subscription | undefined;
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise<void>((resolve, reject) => {
      timer = setTimeout(resolve, LONGEST_BROWSE).unref();
      subscription = broker.subscribe(requestFor('browsing', queue, endpoint), {
        onDelivery: (delivery) => (delivery.headers[HEADER.marker] === '' || isEnough(delivery)) && resolve(),
        onState: (state) => state.state === 'down' && reject(state.cause),
      });
    });
  } finally {
    clearTimeout(timer);
    await subscription?.close();
  }
}
