import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import type { DataSourceOptions } from 'typeorm';
import type { EndpointStatus } from '../../../lib/index.js';
import { until } from '../until.js';
import { bundle } from './bundle.js';
import type { Sabotage } from './sabotage.js';

export interface WorkerSettings {
  /** Written beside each of its rows. */
  name: string;
  url: string;
  database: DataSourceOptions;
  sabotage?: Sabotage;
}

type Exit = NodeJS.Signals | number;

const LOG_LIMIT = 200_000;
const running = new Set<WorkerProcess>();

// A frozen worker would not notice that its parent has gone.
process.on('exit', () => running.forEach((worker) => worker.signal('SIGKILL')));

/** Pass it to `afterEach`. */
export async function killWorkers(): Promise<void> {
  await Promise.all([...running].map((worker) => worker.end('SIGKILL')));
}

/** An application in a process of its own. Its entry file calls `runWorker`. */
export class WorkerProcess {
  readonly exited: Promise<Exit>;
  exit: Exit | undefined;
  /** The end of what it has printed. */
  log = '';
  private readonly heard = new Map<string, any[]>();
  private questions = 0;

  private constructor(private readonly child: ChildProcess) {
    running.add(this);
    for (const stream of [child.stdout!, child.stderr!])
      stream.on('data', (text) => (this.log = (this.log + text).slice(-LOG_LIMIT)));
    child.on('message', ([kind, value]: [string, unknown]) => this.reports(kind).push(value));
    this.exited = once(child, 'close').then(([code, signal]) => {
      running.delete(this);
      return (this.exit = signal ?? code);
    });
  }

  static async spawn<Settings extends WorkerSettings>(
    entry: URL,
    settings: Settings,
    flags: string[] = [],
  ): Promise<WorkerProcess> {
    const options = { execArgv: ['--expose-gc', '--max-old-space-size=256', ...flags], silent: true };
    return new WorkerProcess(fork(await bundle(entry), [JSON.stringify(settings)], options));
  }

  /** Resolves when its endpoints are subscribed. */
  static async start<Settings extends WorkerSettings>(
    entry: URL,
    settings: Settings,
  ): Promise<WorkerProcess> {
    const worker = await WorkerProcess.spawn(entry, settings);
    await worker.waitFor(() => worker.ready);
    return worker;
  }

  get ready(): boolean {
    return this.reports('ready').length > 0;
  }

  /** What it has reported under this name so far. */
  reports(kind: string): any[] {
    if (!this.heard.has(kind)) this.heard.set(kind, []);
    return this.heard.get(kind)!;
  }

  /** Like `until`, but gives up with the worker's log, and at once if the worker ends. */
  waitFor<T>(condition: () => T | Promise<T>, timeout = 45_000) {
    const check = async () => {
      const value = await condition();
      if (!value && this.exit !== undefined) throw new Error(`It ended with ${this.exit}.`);
      return value;
    };
    return until(check, { timeout, interval: 25 }).catch((cause) => {
      throw new Error(`Still false: ${condition}\nThe worker's log ends:\n${this.log.slice(-3000)}`, {
        cause,
      });
    });
  }

  async ask<Answer>(question: string): Promise<Answer> {
    const kind = `answer ${++this.questions}`;
    this.child.send([question, kind], () => {});
    const answer = await this.waitFor(() => this.reports(kind)[0]);
    this.heard.delete(kind);
    return answer;
  }

  endpoints(): Promise<EndpointStatus[]> {
    return this.ask('endpoints');
  }

  /** Whether it is subscribed everywhere, and has acknowledged all that it was given. */
  async isIdle(): Promise<boolean> {
    return (await this.endpoints()).every(({ state, window }) => state === 'running' && window.held === 0);
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  end(signal: 'SIGTERM' | 'SIGKILL'): Promise<Exit> {
    this.signal(signal);
    return this.exited;
  }
}
