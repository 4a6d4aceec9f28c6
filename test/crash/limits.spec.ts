import { LIMITS } from '../../lib/index.js';
import { range } from '../support/gate.js';
import { uniqueName } from '../support/servers/index.js';
import { describeWorkers } from '../support/workers/rig.js';
import { WorkerProcess } from '../support/workers/worker-process.js';

const ENTRY = new URL('./limits.worker.ts', import.meta.url);

describeWorkers('under a heap of 256 MB', (rig) => {
  it('dead-letters what is past a limit, whole, and gets through a backlog of large bodies', async () => {
    const queue = uniqueName();
    const huge = 'x'.repeat(LIMITS.bodyBytes);
    const deep = range(LIMITS.jsonDepth).reduce<unknown>((inner) => [inner], []);
    const lines = range(100_000).map((n) => ({ n, tags: [] }));
    await rig.peer.send(queue, 'huge', huge);
    await rig.peer.send(queue, 'deep', deep);
    for (const n of range(40)) await rig.peer.send(queue, `large-${n}`, lines);

    const worker = await WorkerProcess.start(ENTRY, { ...rig.settings('limits'), queue });
    await worker.waitFor(
      () => worker.reports('handled').length + worker.reports('dead').length === 42,
      90_000,
    );

    expect(worker.reports('handled')).toEqual(Array(40).fill(100_000));
    expect(worker.reports('dead').sort((a, b) => a.id.localeCompare(b.id))).toEqual([
      { id: 'deep', reason: 'undecodable', error: expect.stringContaining('nested more than 500') },
      { id: 'huge', reason: 'undecodable', error: expect.stringContaining('the limit is 33554432') },
    ]);
    const dead = await rig.peer.drain(`DLQ.${queue}`);
    expect(dead.some(({ body }) => body === huge)).toBe(true);
  }, 180_000);
});
