import { range } from '../support/gate.js';
import { uniqueName } from '../support/unique-name.js';
import { describeWorkers } from '../support/workers/rig.js';
import { WorkerProcess } from '../support/workers/worker-process.js';
import type { Order } from './partition.worker.js';

const ENTRY = new URL('./partition.worker.ts', import.meta.url);
/** Only ever the `source` of a send. */
const SOURCES = { development: '10.20.3.4', production: '203.0.113.9' };
const PARTITIONS = ['development', 'production'] as const;
const COUNT = 100;
const HOPELESS = 33;
const FATAL = 50;

const failureOf = (n: number): Order['fails'] =>
  n === HOPELESS ? 'always' : n % 10 === 1 ? 'once' : undefined;

describeWorkers('a development and a production process on one database', (rig) => {
  it('see none of each other’s messages, through redeliveries, dead messages, crashes and recovery', async () => {
    const { ledger, peer } = rig;
    const queue = uniqueName('shop');
    const lives = { development: [] as WorkerProcess[], production: [] as WorkerProcess[] };
    async function start(partition: (typeof PARTITIONS)[number], fatal?: number): Promise<WorkerProcess> {
      const worker = await WorkerProcess.spawn(ENTRY, {
        ...rig.settings(partition),
        queue,
        partition,
        fatal,
      });
      lives[partition].push(worker);
      return worker;
    }

    const [gateway, ...doomed] = await Promise.all([
      WorkerProcess.start(ENTRY, { ...rig.settings('gateway'), queue }),
      ...PARTITIONS.map((partition) => start(partition, FATAL)),
    ]);
    const request = (n: number, source: string) =>
      peer.send(`${queue}.requests`, `${source}-${n}`, { n, source, fails: failureOf(n) });
    await Promise.all(
      range(COUNT).flatMap((n) => Object.values(SOURCES).map((source) => request(n, source))),
    );
    for (const worker of doomed) expect(await worker.waitFor(() => worker.exit)).toBe('SIGKILL');

    // Production comes back first, and its recovery runs beside what development has left unsent.
    const succeeding = range(COUNT).filter((n) => n !== HOPELESS);
    const workers = [gateway];
    for (const partition of PARTITIONS.toReversed()) {
      expect(await ledger.unsent()).toBeGreaterThan(0);
      const worker = await start(partition);
      const dead = await peer.collect(`DLQ.${queue}.orders.${partition}`);
      const rows = () => ledger.count(`worker = '${partition}'`);
      await worker.waitFor(async () => dead.length > 0 && (await rows()) >= 2 * succeeding.length);
      workers.push(worker);
    }
    for (const worker of workers)
      await worker.waitFor(async () => !(await ledger.unsent()) && worker.isIdle());
    await Promise.all(workers.map((worker) => worker.end('SIGTERM')));

    const effects = await ledger.effects();
    for (const partition of PARTITIONS) {
      const source = SOURCES[partition];
      expect([...new Set(lives[partition].flatMap((worker) => worker.reports('saw')))]).toEqual([source]);
      for (const stage of ['order', 'invoice']) {
        const own = effects.filter((effect) => effect.worker === partition && effect.stage === stage);
        expect(own.map(({ n }) => n)).toEqual(succeeding);
      }
      for (const { body } of await peer.drain(`DLQ.${queue}.orders.${partition}`))
        expect(body).toMatchObject({ n: HOPELESS, source });
    }
  }, 120_000);
});
