import { describeBrokers, describeDatabases } from '../support/servers/index.js';
import { until } from '../support/until.js';
import { Peer } from '../support/workers/peer.js';
import { WorkerProcess } from '../support/workers/worker-process.js';
import { STAGES } from './pipeline.js';
import { settle, type Settled } from './settle.js';
import { onSite, type Site } from './site.js';

const ENTRY = new URL('./pipeline.worker.ts', import.meta.url);

/** Two orders are kept from the worker until the broker restarts. A third counts as accepted, and is nowhere. */
async function strandTwoAndLoseOne(site: Site): Promise<Settled> {
  const holder = await Peer.connect(site.broker);
  const held = await holder.collect(STAGES.order.source, 'client');
  await site.feeder.feedUpTo(2);
  await until(() => held.length === 2);
  site.feeder.accepted++;

  const worker = await WorkerProcess.start(ENTRY, { name: 'worker', ...site.routes.direct });
  try {
    return await settle(site, () => [worker], 5000);
  } finally {
    holder.close();
    await worker.end('SIGKILL');
  }
}

describeDatabases(
  'the end of a campaign',
  () =>
    describeBrokers(
      'with messages missing',
      ({ name }) =>
        it('tells those that the broker stranded from those that are lost', async () => {
          const { stranded, violations } = await onSite(name, strandTwoAndLoseOne);
          expect(stranded).toEqual(['order 0', 'order 1']);
          expect(violations).toEqual({ lost: ['order 2'] });
        }, 400_000),
      ['artemis'],
    ),
  ['postgres'],
);
