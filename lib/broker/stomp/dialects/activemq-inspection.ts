import { HEADER } from '../../../message/header-names.js';
import type { Connection } from '../connection/connection.js';
import type { FrameHeaders } from '../wire/frame.js';
import type { SubscribePlan } from './dialect.js';

const INTERVAL = 20;

/**
 * A queue looks no further into its backlog while a page of it is unacknowledged or matches no selector.
 * Each browser that comes makes it load one more page. Being exclusive keeps other consumers waiting meanwhile.
 */
export function inspectionPlan(headers: FrameHeaders, connection: Connection): SubscribePlan {
  const browser = { destination: headers['destination'], browser: 'true', selector: '1 = 0' };
  let browsers = 0;
  let flowing = true;
  let answered = true;
  const timer = setInterval(() => {
    if (!connection.isOpen) return clearInterval(timer);
    if (flowing || !answered) return void (flowing = false);
    answered = false;
    if (browsers > 0) connection.send('UNSUBSCRIBE', { id: `browser-${browsers}` });
    connection.send('SUBSCRIBE', { ...browser, id: `browser-${++browsers}` }, () => (answered = true));
  }, INTERVAL).unref();
  return { headers: { ...headers, 'activemq.exclusive': 'true' }, onArrival: () => (flowing = true) };
}

export function browsingPlan(headers: FrameHeaders): SubscribePlan {
  const onArrival: SubscribePlan['onArrival'] = (_window, arrived) => {
    if (arrived['browser'] === 'end' && arrived[HEADER.endpoint] === undefined) arrived[HEADER.marker] = '';
  };
  return { headers: { ...headers, browser: 'true' }, onArrival };
}
