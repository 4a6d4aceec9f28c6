import type { CancelTimer } from '../../common/clock.js';
import type { EndpointScope } from '../endpoint-scope.js';
import { firstArrival, type Job } from './job.js';
import { Lanes } from './lanes.js';
import { Pool, type RunJobs } from './pool.js';

/**
 * Knows where each of an endpoint's jobs is: behind its keys, waiting for the pool, active, or asleep
 * until its redelivery. An active job comes back through `finish`, `runAgain` or `runLater`.
 */
export class Schedule {
  readonly pool: Pool;
  private readonly lanes = new Lanes();
  private active = 0;
  private readonly asleep = new Map<Job, CancelTimer>();

  constructor(
    private readonly scope: EndpointScope,
    run: RunJobs,
    private readonly onDrained: () => void,
  ) {
    this.pool = new Pool(scope, (jobs, freeSlot) => {
      for (const job of jobs) this.setActive(job, true);
      run(jobs, freeSlot);
    });
  }

  get drained(): boolean {
    return this.active === 0;
  }

  get sleeping(): number {
    return this.asleep.size;
  }

  /** When the oldest message arrived that waits behind a key that has moved on since `time`. */
  behindKeysSince(time: number): number {
    return firstArrival(this.lanes.seconds(time));
  }

  /** Whether the job should keep trying to send, and not make way for a pause or a new subscription. */
  persists(job: Job): boolean {
    return !job.stale && !this.pool.held;
  }

  add(job: Job): void {
    if (this.lanes.join(job)) this.pool.add(job);
  }

  /** The job is over, or goes on as its `parts`. */
  finish(job: Job, parts?: readonly Job[]): void {
    this.setActive(job, false);
    if (parts && !job.stale) this.pool.addFirst(this.lanes.leave(job, parts));
    else if (job.keys.size > 0) for (const next of this.lanes.leave(job)) this.release(next);
    if (this.pool.held && this.drained) this.onDrained();
  }

  runAgain(jobs: readonly Job[]): void {
    this.putAside(jobs, (current) => this.pool.addFirst(current));
  }

  runLater(job: Job, wait: number): void {
    const wake = (): void => {
      this.asleep.delete(job);
      this.pool.addFirst([job]);
    };
    this.putAside([job], () => this.asleep.set(job, this.scope.clock.after(wait, wake)));
  }

  /** For when the broker has taken its messages back. */
  dropWaiting(): void {
    this.pool.clear();
    this.asleep.forEach((cancel) => cancel());
    this.asleep.clear();
    this.lanes.keepOnlyActive();
  }

  private release(job: Job): void {
    job.releasedAt = this.scope.clock.now();
    this.pool.add(job);
  }

  private setActive(job: Job, active: boolean): void {
    this.active += Number(active) - Number(job.active);
    job.active = active;
  }

  private putAside(jobs: readonly Job[], keep: (current: Job[]) => void): void {
    const current = jobs.filter((job) => !job.stale);
    for (const job of jobs) {
      if (job.stale) this.finish(job);
      else this.setActive(job, false);
    }
    if (current.length > 0) keep(current);
    if (this.pool.held && this.drained) this.onDrained();
  }
}
