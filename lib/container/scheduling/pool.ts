import Denque from 'denque';
import type { EndpointScope } from '../endpoint-scope.js';
import type { Job } from './job.js';

/** Runs the jobs of one transaction, and calls `freeSlot` once, when their handlers and commit are over. */
export type RunJobs = (jobs: Job[], freeSlot: () => void) => void;

/** Bounds how many handlers run at once. */
export class Pool {
  busy = 0;
  private currentSize: number;
  private ceiling = 0;
  private readonly queue = new Denque<Job>();

  constructor(
    private readonly scope: EndpointScope,
    private readonly run: RunJobs,
  ) {
    this.currentSize = scope.settings.maxPoolSize;
  }

  get size(): number {
    return this.currentSize;
  }

  /** A held pool starts nothing. */
  get held(): boolean {
    return this.ceiling === 0;
  }

  get waiting(): number {
    return this.queue.length;
  }

  get longestWait(): number {
    const first = this.queue.peekFront();
    return first ? this.scope.clock.now() - first.readyAt : 0;
  }

  resize(size: number): void {
    this.currentSize = size;
    this.fill();
  }

  /** Lets no more than this many run, whatever the size. */
  restrict(ceiling: number): void {
    this.ceiling = ceiling;
    this.fill();
  }

  add(job: Job): void {
    job.readyAt = this.scope.clock.now();
    this.queue.push(job);
    this.fill();
  }

  /** For jobs that have had their turn already. */
  addFirst(jobs: readonly Job[]): void {
    const readyAt = this.queue.peekFront()?.readyAt ?? this.scope.clock.now();
    for (const job of jobs.toReversed()) {
      job.readyAt = readyAt;
      this.queue.unshift(job);
    }
    this.fill();
  }

  clear(): void {
    this.queue.clear();
  }

  private readonly freeSlot = (): void => {
    this.busy--;
    this.fill();
  };

  private fill(): void {
    while (this.busy < Math.min(this.currentSize, this.ceiling)) {
      const first = this.queue.shift();
      if (!first) return;
      this.busy++;
      this.run(this.withCompany(first), this.freeSlot);
    }
  }

  /** Jobs that share a commit run one after another, so a slot takes no more than its share of those waiting. */
  private withCompany(first: Job): Job[] {
    const jobs = [first];
    const share = Math.ceil((this.queue.length + 1) / this.currentSize);
    const most = Math.min(this.scope.settings.messagesPerTransaction, first.company, share);
    while (jobs.length < most) {
      const next = this.queue.peekFront();
      if (!next || next.company !== first.company) break;
      jobs.push(next);
      this.queue.shift();
    }
    return jobs;
  }
}
