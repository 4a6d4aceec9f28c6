import { closeApplications, sink, startApplication } from '../support/application.js';
import { describeBrokers, type PrivateBroker, REAL_BROKERS, startBroker } from '../support/servers/index.js';
import { until } from '../support/until.js';

const SLOW = 180_000;

describeBrokers(
  'a broker that restarts while its queues are idle',
  ({ name }) => {
    let broker: PrivateBroker;
    beforeAll(async () => void (broker = await startBroker(name)), SLOW);
    afterAll(() => closeApplications().then(() => broker.dispose()), SLOW);

    it(
      'shows in health, and every endpoint consumes again by itself',
      async () => {
        const sinks = {
          orders: sink('orders'),
          '/topic/prices': sink('/topic/prices', { subscription: 'billing' }),
          '/topic/news': sink('/topic/news', { broadcast: true }),
        };
        const providers = Object.values(sinks).map(({ provider }) => provider);
        const { container, producer, health } = await startApplication({ url: broker.url }, providers);
        const everyEndpointIs = (wanted: string) =>
          container.endpoints().every(({ state }) => state === wanted);
        const becomes = (status: string, state: string) =>
          until(async () => (await health()).status === status && everyEndpointIs(state), {
            timeout: 60_000,
          });

        await broker.stop();
        await becomes('down', 'suspended');
        await broker.start();
        await becomes('up', 'running');

        for (const [destination, inbox] of Object.entries(sinks)) {
          await producer.send(destination, 'again');
          expect(await inbox.take(1)).toMatchObject([{ body: 'again' }]);
        }
      },
      SLOW,
    );
  },
  REAL_BROKERS,
);
