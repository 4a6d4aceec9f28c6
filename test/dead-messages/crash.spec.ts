import { closeApplications, startApplication } from '../support/application.js';
import { range } from '../support/gate.js';
import { describeWorkers } from '../support/workers/rig.js';
import { WorkerProcess } from '../support/workers/worker-process.js';
import { deadMessagesOf, patient } from './fixture.js';
import type { ReplaySettings } from './replay.worker.js';

const ENTRY = new URL('./replay.worker.ts', import.meta.url);
const COUNT = 200;

afterEach(closeApplications);

describeWorkers('a SIGKILL in mid-replay', (rig) => {
  it('loses no message, and applies none twice', async () => {
    const orders = patient('Orders', { maxPoolSize: 16 });
    const application = await startApplication({ url: rig.broker.url }, [orders.provider]);
    await orders.kill(application, COUNT);
    await application.container.pause('Orders');
    const start = (name: string, dieAt?: number) =>
      WorkerProcess.start<ReplaySettings>(ENTRY, { ...rig.settings(name), queue: orders.destination, dieAt });

    const victim = await start('victim', COUNT / 2);
    await expect(victim.ask('replay')).rejects.toThrow();
    expect(victim.exit).toBe('SIGKILL');

    const heir = await start('heir');
    const { replayed } = await heir.ask<{ replayed: number }>('replay');
    expect(replayed).toBeGreaterThan(COUNT / 2);
    await heir.waitFor(async () => (await rig.ledger.count()) >= COUNT && (await heir.isIdle()));
    await heir.waitFor(async () => (await heir.endpoints())[0].counts.duplicates > 0);
    expect(await rig.ledger.numbers()).toEqual(range(COUNT));
    expect(await deadMessagesOf(application).ids('Orders')).toEqual([]);
  }, 180_000);
});
