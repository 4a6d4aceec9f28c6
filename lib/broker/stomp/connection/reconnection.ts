import { setTimeout as sleep } from 'node:timers/promises';
import { backoff } from '../../../common/backoff.js';

const FIRST_WAIT = 50;
const LONGEST_WAIT = 5000;

/** Paces the attempts to connect, and ends them. */
export class Reconnection {
  private readonly stopping = new AbortController();
  private failures = 0;
  private workingSince = Infinity;

  get signal(): AbortSignal {
    return this.stopping.signal;
  }

  get stopped(): boolean {
    return this.signal.aborted;
  }

  stop(): void {
    this.stopping.abort();
  }

  /** Only a connection that goes on working resets the backoff: one that fails at once must not spin. */
  working(): void {
    this.workingSince = performance.now();
  }

  async wait(milliseconds?: number): Promise<void> {
    if (performance.now() - this.workingSince > 1000) this.failures = 0;
    this.workingSince = Infinity;
    const wait = milliseconds ?? backoff(++this.failures, FIRST_WAIT, LONGEST_WAIT);
    await sleep(wait, undefined, { signal: this.signal }).catch(() => {});
  }
}
