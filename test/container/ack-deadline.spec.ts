import { setTimeout as sleep } from 'node:timers/promises';
import { jest } from '@jest/globals';
import { StompBroker } from '../../lib/broker/stomp/stomp-broker.js';
import { bean, closeApplications, startApplication } from '../support/application.js';
import { Gate, range } from '../support/gate.js';
import { describeBrokers, uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';

const DEADLINE = 3000;

beforeEach(() => {
  const traits = Object.getOwnPropertyDescriptor(StompBroker.prototype, 'traits')!.get!;
  jest.spyOn(StompBroker.prototype, 'traits', 'get').mockImplementation(function (this: StompBroker) {
    const real = traits.call(this);
    return real && Object.create(real, { ackDeadline: { value: DEADLINE } });
  });
});
afterEach(() => closeApplications().then(() => void jest.restoreAllMocks()));

describeBrokers(
  'a window that would outlast the deadline for acknowledgements',
  (server) => {
    it.each([
      ['for a slot', { maxPoolSize: 1, prefetch: 100 }],
      ['behind one key', { maxPoolSize: 2, orderKey: () => 'one' }],
    ])('is narrowed while messages wait %s, and each is handed back only a few times', async (_, options) => {
      const destination = uniqueName();
      const handled: number[] = [];
      const returns: number[] = [];
      const prefetches: number[] = [];
      const application = await startApplication({ url: server.url }, [
        bean('Slow', { destination, ...options }, async ({ n }, { headers }) => {
          const { prefetch } = application.container.endpoint('Slow').window;
          prefetches.push(prefetch);
          // A handler that is slow for as long as the window is wide.
          if (prefetch >= 100) await sleep(100);
          handled.push(n);
          returns.push(Number(headers['x-delivery-count'] ?? 0));
        }),
      ]);
      await Promise.all(range(60).map((n) => application.producer.send(destination, { n })));

      await application.settled('Slow', 60);
      expect(Math.min(...prefetches)).toBeLessThan(10);
      expect(handled).toEqual(range(60));
      expect(Math.max(...returns)).toBeLessThanOrEqual(2);
    });

    it('widens again when the handler is quick', async () => {
      const destination = uniqueName();
      let slow = true;
      const application = await startApplication({ url: server.url }, [
        bean('Slow', { destination, maxPoolSize: 1, prefetch: 100 }, () => slow && sleep(100)),
      ]);
      const prefetch = () => application.container.endpoint('Slow').window.prefetch;
      await Promise.all(range(1000).map((n) => application.producer.send(destination, { n })));
      await until(() => prefetch() === 1);
      slow = false;
      expect(await until(() => prefetch() > 1 && prefetch(), { timeout: 0.9 * DEADLINE })).toBeGreaterThan(1);
    });

    it('stays as it is on a broadcast, whose messages would go with its queue', async () => {
      const destination = `/topic/${uniqueName()}`;
      const application = await startApplication({ url: server.url }, [
        bean('Slow', { destination, broadcast: true, maxPoolSize: 1 }, () => sleep(50)),
      ]);
      await Promise.all(range(30).map((n) => application.producer.send(destination, { n })));
      expect(await application.settled('Slow', 30)).toMatchObject({ received: 30, completed: 30 });
    });

    it('stays as it is for a key that is stuck, since less would block the other keys', async () => {
      const destination = uniqueName();
      const options = { orderKey: () => 'one', redeliveryInterval: DEADLINE, redeliveryAttempts: 1 };
      const application = await startApplication({ url: server.url }, [
        bean('Stuck', { destination, ...options }, ({ n }, { attempt }) => {
          if (n === 0 && attempt === 1) throw new Error('Not yet');
        }),
      ]);
      await Promise.all(range(5).map((n) => application.producer.send(destination, { n })));
      expect(await application.settled('Stuck', 5)).toMatchObject({ received: 5, completed: 5 });
    });

    it('lets the other slots go on when a handler never ends', async () => {
      const destination = uniqueName();
      const gate = new Gate();
      const application = await startApplication({ url: server.url }, [
        bean('Hung', { destination, maxPoolSize: 2 }, ({ n }) => (n === 0 ? gate.pass() : sleep(50))),
      ]);
      await Promise.all(range(30).map((n) => application.producer.send(destination, { n })));
      expect(await application.settled('Hung', 29).finally(gate.open)).toMatchObject({ completed: 29 });
    });
  },
  ['rabbitmq', 'rabbitmq-quorum'],
);
