import { describeWorkers } from '../support/workers/rig.js';
import { Orders } from './orders.js';

const POISON = 7;
const MOST_STARTS = 8;

describeWorkers('a message that kills the process', (rig) => {
  it.each([
    ['one at a time', {}],
    ['in batches', { batch: { completionSize: 10, completionTimeout: 200 } }],
  ])(
    'is dead-lettered in the end, and its neighbours are not (%s)',
    async (_title, endpoint) => {
      const orders = new Orders(rig);
      const neighbours = (await orders.send(30)).filter((n) => n !== POISON);

      for (let start = 1; ; start++) {
        expect(start).toBeLessThanOrEqual(MOST_STARTS);
        const worker = await orders.worker({ endpoint, crash: { step: 'in the handler', n: POISON } });
        await worker.waitFor(
          () => worker.exit === 'SIGKILL' || worker.reports('dead').includes(`message-${POISON}`),
        );
        if (worker.exit) continue;
        await orders.finish(worker, neighbours.length);
        break;
      }

      expect(await rig.peer.drain(`DLQ.${orders.queue}`)).toMatchObject([
        { body: { n: POISON }, headers: { mdb_reason: 'crashed', mdb_id: `message-${POISON}` } },
      ]);
      await orders.expectAppliedOnce(neighbours);
    },
    120_000,
  );
});
