import { range } from '../support/gate.js';
import { uniqueName } from '../support/unique-name.js';
import type { Rig } from '../support/workers/rig.js';
import type { Sabotage } from '../support/workers/sabotage.js';
import { WorkerProcess } from '../support/workers/worker-process.js';
import type { CrashSettings } from './crash.worker.js';

const ENTRY = new URL('./crash.worker.ts', import.meta.url);

/** A queue of numbered messages, whose handler writes a row and sends a message for each. */
export class Orders {
  readonly queue = uniqueName('crash');
  private started = 0;

  constructor(private readonly rig: Rig) {}

  async send(count: number): Promise<number[]> {
    await this.rig.peer.sendEach(this.queue, range(count));
    return range(count);
  }

  worker(settings: Partial<CrashSettings> = {}): Promise<WorkerProcess> {
    const sabotage = process.env.MDB_SABOTAGE as Sabotage | undefined;
    const base = this.rig.settings(`worker-${++this.started}`);
    return WorkerProcess.spawn(ENTRY, { ...base, queue: this.queue, sabotage, ...settings });
  }

  /** Runs a worker that is to kill itself. */
  async crash(settings: Partial<CrashSettings>): Promise<void> {
    const worker = await this.worker(settings);
    expect(await worker.waitFor(() => worker.exit)).toBe('SIGKILL');
  }

  /** Lets the worker finish the queue, and stops it. */
  async finish(worker: WorkerProcess, rows: number): Promise<void> {
    const { ledger } = this.rig;
    await worker.waitFor(
      async () =>
        worker.ready && (await ledger.count()) >= rows && (await worker.isIdle()) && !(await ledger.unsent()),
    );
    expect(await worker.end('SIGTERM')).toBe('SIGTERM');
  }

  /** Each has one row, and what it sent came from the attempt that wrote that row, under one id. */
  async expectAppliedOnce(numbers: number[]): Promise<void> {
    const effects = await this.rig.ledger.effects();
    expect(effects.map(({ n }) => n)).toEqual(numbers);

    const sent = await this.rig.peer.drain(`${this.queue}.out`);
    const byId = new Map(sent.map(({ headers, body }) => [headers.mdb_id, body]));
    expect([...byId.values()].sort((a, b) => a.n - b.n)).toEqual(
      effects.map(({ n, token }) => ({ n, token })),
    );
    for (const { headers, body } of sent) expect(body).toEqual(byId.get(headers.mdb_id));
  }

  /** Call it when no worker runs. */
  async expectNothingLeft(): Promise<void> {
    expect(await this.rig.peer.drain(this.queue)).toEqual([]);
    expect(await this.rig.peer.drain(`DLQ.${this.queue}`)).toEqual([]);
  }
}
