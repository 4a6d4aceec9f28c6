import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { ConfigurationError } from '../common/errors.js';
import type { Runtime } from '../module/runtime.js';
import type { TestBed } from './test-bed.js';

/** After this long, a running handler may be waiting for its own timeout, or for another endpoint's timer. */
const GRACE = 1000;

/** Lets the application work, and moves the clock to the next timer whenever it has nothing else to do. */
export class Pacer {
  private standstill: { mark: string; countsFrom: number } | undefined;

  constructor(
    private readonly bed: TestBed,
    private readonly runtime: Runtime,
    private readonly limits: { readonly patience: number },
  ) {}

  /** Ends when `reached` says so, or when the application is idle with no timer up to the time `horizon`. */
  async run(horizon: number, reached?: () => boolean): Promise<void> {
    checkStarted(this.runtime);
    const { patience } = this.limits;
    const { clock } = this.bed;
    const deadline = performance.now() + patience;
    this.standstill = undefined;
    while (!reached?.()) {
      if (performance.now() > deadline) throw this.impatience(patience);
      const mark = this.mark;
      const quiet = await this.isQuiet();
      // Judged with no await before the move, since another wait may be moving the clock too.
      if (mark !== this.mark || reached?.()) continue;
      if (!quiet || this.busy) await this.pause();
      else if (clock.nextDue === Infinity || clock.nextDue > Math.max(horizon, clock.now())) return;
      else clock.moveTo(clock.nextDue);
    }
  }

  private get mark(): string {
    return `${this.bed.traffic} ${this.bed.clock.nextDue}`;
  }

  private get busy(): boolean {
    return this.bed.busy || this.runtime.endpoints.all.some(({ busy }) => busy);
  }

  private async isQuiet(): Promise<boolean> {
    await nextTurn();
    // What a user's own transaction has sent is on its way for as long as it is in doubt.
    return !this.busy && !(await this.runtime.container.transactions())?.inDoubt;
  }

  /** Past the grace, the clock keeps up with real time until something happens. */
  private async pause(): Promise<void> {
    const { clock } = this.bed;
    const now = performance.now();
    if (this.standstill?.mark !== this.mark) this.standstill = { mark: this.mark, countsFrom: now + GRACE };
    const passed = Math.floor(now - this.standstill.countsFrom);
    if (passed > 0) {
      this.standstill.countsFrom += passed;
      clock.moveTo(clock.now() + passed);
    }
    await sleep(1);
  }

  private impatience(patience: number): Error {
    const names = this.runtime.endpoints.all
      .filter(({ busy }) => busy)
      .map(({ scope }) => scope.settings.name);
    const who = names.length > 0 ? `Endpoint "${names.join('", "')}"` : 'The application';
    return new Error(
      `${who} is still busy after ${patience} ms of real time. Look for a handler that never ends, ` +
        'or for messages that cause each other for ever. If it is only slow, raise harness.patience.',
    );
  }
}

export function checkStarted(runtime: Runtime): void {
  if (runtime.connected) return;
  throw new ConfigurationError('The endpoints have not started. Call "await module.init()" after compile().');
}
