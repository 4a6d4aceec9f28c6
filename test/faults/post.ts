import { setTimeout as sleep } from 'node:timers/promises';
import { WorkerProcess, type WorkerSettings } from '../support/workers/worker-process.js';

/** A worker lives for seconds, which is too short for optimized code to pay. */
const SHORT_LIVED = ['--no-opt', '--single-threaded-gc'];

/** Keeps one worker running, as an orchestrator does, and notes each death that no one asked for. */
export class Post {
  worker: WorkerProcess | undefined;
  readonly surprises: string[] = [];
  private readonly signalled = new WeakSet<WorkerProcess>();
  private readonly supervising: Promise<void>;
  private closed = false;

  constructor(
    private readonly entry: URL,
    readonly settings: WorkerSettings,
    private readonly onLog: (text: string) => void,
  ) {
    this.supervising = this.supervise();
  }

  get ready(): boolean {
    return this.worker !== undefined && this.worker.ready && !this.signalled.has(this.worker);
  }

  async end(signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    const worker = this.worker!;
    this.signalled.add(worker);
    await worker.end(signal);
  }

  async close(): Promise<void> {
    this.closed = true;
    if (this.worker) await this.end('SIGKILL');
    await this.supervising;
  }

  private async supervise(): Promise<void> {
    while (!this.closed) {
      const worker = (this.worker = await WorkerProcess.spawn(this.entry, this.settings, SHORT_LIVED));
      const exit = await (this.closed ? this.end('SIGKILL') : worker.exited);
      this.onLog(`${worker.log}${this.settings.name} ended with ${exit}\n`);
      if (this.signalled.has(worker) && typeof exit !== 'number') continue;
      // No application starts without its database, so a failed start is no surprise.
      if (worker.ready)
        this.surprises.push(`${this.settings.name} ended with ${exit}: ${worker.log.slice(-1500)}`);
      await sleep(500);
    }
  }
}
