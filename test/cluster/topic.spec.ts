import { range } from '../support/gate.js';
import { uniqueName } from '../support/unique-name.js';
import { describeWorkers, type Rig } from '../support/workers/rig.js';
import { WorkerProcess } from '../support/workers/worker-process.js';

const ENTRY = new URL('./topic.worker.ts', import.meta.url);
const COUNT = Number(process.env.MDB_CLUSTER_MESSAGES ?? 3000);
const NAMES = ['a', 'b', 'c'];
const TAKEOVER = 10_000;
/** The publisher stays this near the consumers, so that the takeover is timed and not a backlog. */
const SLICE = 500;

/** The one that moves an ActiveMQ topic's messages to the shared queue has a second connection. */
async function holdersAmong(workers: WorkerProcess[]): Promise<WorkerProcess[]> {
  const statuses = await Promise.all(workers.map((worker) => worker.endpoints()));
  return workers.filter((_worker, index) => statuses[index][0].pool.connections === 2);
}

async function shareAndKill({ ledger, peer, broker, settings }: Rig, prefix: string): Promise<void> {
  const subscribed = { topic: `/topic/${uniqueName(prefix)}`, subscription: uniqueName('billing') };
  const workers = await Promise.all(
    NAMES.map((name) => WorkerProcess.start(ENTRY, { ...settings(name), ...subscribed })),
  );
  const holders = await holdersAmong(workers);
  const needsHolder = broker.family === 'activemq' && !prefix.startsWith('VirtualTopic.');
  expect(holders).toHaveLength(needsHolder ? 1 : 0);
  const victim = holders[0] ?? workers[0];
  const survivors = workers.filter((worker) => worker !== victim);

  const unpublished = range(COUNT);
  const published = () => COUNT - unpublished.length;
  const publish = (count: number) => peer.sendEach(subscribed.topic, unpublished.splice(0, count));
  const applied = (count: number) => survivors[0].waitFor(async () => (await ledger.count()) >= count);
  async function publishUpTo(count: number): Promise<void> {
    while (published() < count) {
      await applied(published() - SLICE);
      await publish(Math.min(SLICE, count - published()));
    }
  }

  await publishUpTo(COUNT / 2);
  // Shares are counted at rest, since what waits in the windows would be a large part of so few messages.
  await applied(published());
  const before = await ledger.effects();
  await publish(SLICE);
  const publishing = publish(SLICE / 2);
  await victim.end('SIGKILL');
  const killedAt = performance.now();
  await Promise.all([publishing, publish(SLICE / 2)]);
  await applied(published());
  const takeover = performance.now() - killedAt;

  await publishUpTo(COUNT);
  await applied(COUNT);
  for (const worker of survivors) await worker.waitFor(() => worker.isIdle());
  expect(await holdersAmong(survivors)).toHaveLength(holders.length);
  await Promise.all(survivors.map((worker) => worker.end('SIGTERM')));

  const shares = NAMES.map((name) => before.filter(({ worker }) => worker === name).length);
  if (process.env.MDB_CLUSTER_MESSAGES) console.log(broker.name, prefix, { shares, takeover });
  expect(await ledger.numbers()).toEqual(range(COUNT));
  expect(Math.min(...shares)).toBeGreaterThan(before.length / NAMES.length / 2);
  expect(takeover).toBeLessThan(TAKEOVER);
}

function sharing(prefix: string) {
  return (rig: Rig) =>
    it(
      'gives each of three processes a fair part, and each message to one, though one is killed',
      () => shareAndKill(rig, prefix),
      60_000 + COUNT * 10,
    );
}

describeWorkers('a subscription to a topic', sharing('events'));
describeWorkers('a subscription to a virtual topic', sharing('VirtualTopic.events'), ['activemq']);
