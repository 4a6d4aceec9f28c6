// Has another client send the sample orders while its broker is restarted, and counts what became of them.
// node --import tsx test/sample/restart-run.ts activemq [orders]
import { setTimeout as sleep } from 'node:timers/promises';
import stompit from 'stompit';
import { type BrokerName, type BrokerServer, REAL_BROKERS, startBroker } from '../support/servers/index.js';
import { until } from '../support/until.js';
import { type Sample, startSample } from './start-sample.js';

const PRODUCT = 'restart-run';
const CHUNK = 100;
const PATIENTLY = { timeout: 600_000, interval: 250 };

/** Order n costs n cents, so that the total shows a loss even if a repeat makes up the count. */
function sendOrders(broker: BrokerServer, numbers: number[]): Promise<void> {
  const { host, port, login, passcode, family } = broker;
  const headers = {
    ...(family === 'artemis'
      ? { destination: 'orders', 'destination-type': 'ANYCAST' }
      : { destination: '/queue/orders' }),
    persistent: 'true',
    'content-type': 'application/json',
  };
  return new Promise((resolve, reject) => {
    const client = stompit.connect(
      { host, port, connectHeaders: { host: '/', login, passcode } },
      (error) => {
        if (error) return reject(error);
        let unconfirmed = numbers.length;
        const onReceipt = () => void (--unconfirmed === 0 && client.disconnect(() => resolve()));
        for (const n of numbers) {
          const order = { id: `order-${n}`, product: PRODUCT, amount: n / 100 };
          client.send({ ...headers }, { onReceipt, onError: reject }).end(JSON.stringify(order));
        }
      },
    );
    client.on('error', reject);
  });
}

async function run(broker: Awaited<ReturnType<typeof startBroker>>, sample: Sample, count: number) {
  const health: number[] = [];
  const probe = async () => {
    const { status } = await sample.call('/health');
    if (status !== health.at(-1)) health.push(status);
    return status;
  };
  const restart = async () => {
    await broker.stop();
    await until(async () => (await probe()) === 503, PATIENTLY);
    await broker.start();
    await until(async () => (await probe()) === 200, PATIENTLY);
  };
  const invoices = async (): Promise<number> => (await sample.call('/invoices')).body.count;
  const sales = async () => (await sample.call('/sales')).body.find(({ product }) => product === PRODUCT);

  await sample.logged(/paid on attempt 2/, PATIENTLY.timeout);
  const seeded = await invoices();
  await probe();

  let restarted: Promise<void> | undefined;
  let retries = 0;
  for (let sent = 0; sent < count; sent += CHUNK) {
    if (sent + CHUNK > count / 2) restarted ??= restart();
    const numbers = Array.from({ length: Math.min(CHUNK, count - sent) }, (_, index) => sent + index + 1);
    const confirmed = () =>
      sendOrders(broker, numbers).then(
        () => true,
        () => void retries++,
      );
    await until(confirmed, PATIENTLY);
  }
  await restarted;

  await until(async () => (await probe(), (await sales())?.orders >= count), PATIENTLY).catch(() => {});
  // A repeat would come last, so this leaves it the time of a batch to show.
  await sleep(5000);
  await probe();

  const total = await sales();
  const expected = { invoices: count, sales: count, cents: (count * (count + 1)) / 2 };
  const found = { invoices: (await invoices()) - seeded, sales: total?.orders, cents: total?.cents };
  console.table({ expected, found });
  console.log(`/health: ${health.join(', ')}. The other client tried again ${retries} times.`);
  return JSON.stringify(found) === JSON.stringify(expected) && health.join() === '200,503,200';
}

const [name, orders = '10000'] = process.argv.slice(2);
if (!REAL_BROKERS.some((each) => each === name) || !/^[1-9]\d*$/.test(orders)) {
  throw new Error(`Name one of ${REAL_BROKERS.join(', ')}, and then a number of orders if not 10000.`);
}

const broker = await startBroker(name as BrokerName);
try {
  const sample = await startSample({ BROKER_URL: broker.url });
  const passed = await run(broker, sample, Number(orders)).finally(sample.stop);
  console.log(passed ? `Passed on ${name}.` : `Failed on ${name}.`);
  process.exitCode = passed ? 0 : 1;
} finally {
  await broker.dispose();
}
