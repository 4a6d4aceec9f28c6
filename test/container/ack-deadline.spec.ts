import { setTimeout as sleep } from 'node:timers/promises';
import { jest } from '@jest/globals';
import { StompBroker } from '../../lib/broker/stomp/stomp-broker.js';
import { bean, closeApplications, startApplication } from '../support/application.js';
import { range } from '../support/gate.js';
import { describeBrokers, uniqueName } from '../support/servers/index.js';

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
      expect(prefetches.at(-1)).toBeLessThan(10);
      expect(handled).toEqual(range(60));
      expect(Math.max(...returns)).toBeLessThanOrEqual(2);
    });
  },
  ['rabbitmq', 'rabbitmq-quorum'],
);
