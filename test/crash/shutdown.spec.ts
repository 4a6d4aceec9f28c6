import { REAL_BROKERS } from '../support/servers/index.js';
import { describeWorkers } from '../support/workers/rig.js';
import type { CrashSettings } from './crash.worker.js';
import { Orders } from './orders.js';

const POOL = 4;
const COUNT = 12;

describeWorkers(
  'SIGTERM with handlers running and messages prefetched',
  (rig) => {
    async function terminate(settings: Partial<CrashSettings>, finished: number): Promise<void> {
      const orders = new Orders(rig);
      const numbers = await orders.send(COUNT);
      // With no redelivery allowed, an attempt that the shutdown spent would show as a dead message.
      const endpoint = { maxPoolSize: POOL, redeliveryAttempts: 0 };
      const worker = await orders.worker({ endpoint, ...settings });
      await worker.waitFor(
        async () =>
          worker.reports('handled').length === POOL && (await worker.endpoints())[0].window.held === COUNT,
      );

      expect(await worker.end('SIGTERM')).toBe('SIGTERM');
      expect(await rig.ledger.count()).toBe(finished);
      expect(await rig.ledger.unsent()).toBe(0);
      expect(await rig.peer.drain(`${orders.queue}.out`)).toHaveLength(finished);

      const heir = await orders.worker({ endpoint });
      await orders.finish(heir, COUNT);
      expect(heir.reports('completed')).toMatchObject(
        Array(COUNT - finished).fill({ attempt: 1, duplicate: false }),
      );
      await orders.expectAppliedOnce(numbers);
      await orders.expectNothingLeft();
    }

    it('finishes and acknowledges the running ones, and costs the others no attempt', () =>
      terminate({ hold: 'until SIGTERM' }, POOL));

    it('rolls back the handlers that outlast the shutdown', () =>
      terminate({ hold: 'for ever', endpointReleaseTimeout: 200 }, 0));
  },
  REAL_BROKERS,
);
