import type { Clock } from '../common/clock.js';
import { describeError, type ErrorDescription } from '../common/describe-error.js';
import { headerText } from '../message/copies.js';

export interface EndpointCounts {
  received: number;
  completed: number;
  redelivered: number;
  dead: number;
  duplicates: number;
}

export interface Percentiles {
  readonly p50: number;
  readonly p95: number;
  readonly p99: number;
}

export interface LastError extends ErrorDescription {
  readonly at: Date;
}

const SAMPLES = 1024;
const RATE_SECONDS = 10;

/** The latest durations, in fixed memory. */
class RecentDurations {
  private readonly samples = new Float32Array(SAMPLES);
  private recorded = 0;

  record(milliseconds: number): void {
    this.samples[this.recorded++ % SAMPLES] = milliseconds;
  }

  percentiles(): Percentiles {
    const sorted = this.samples.slice(0, this.recorded).sort();
    const at = (share: number): number =>
      Number((sorted[Math.ceil(sorted.length * share) - 1] ?? 0).toFixed(2));
    return { p50: at(0.5), p95: at(0.95), p99: at(0.99) };
  }
}

export class Statistics {
  readonly counts: EndpointCounts = { received: 0, completed: 0, redelivered: 0, dead: 0, duplicates: 0 };
  readonly handlerTime = new RecentDurations();
  readonly poolWait = new RecentDurations();
  lastError: LastError | undefined;
  private readonly recentSeconds: { second: number; completed: number }[] = [];

  constructor(private readonly clock: Clock) {}

  completed(count: number): void {
    this.counts.completed += count;
    const second = Math.floor(this.clock.now() / 1000);
    const latest = this.recentSeconds.at(-1);
    if (latest?.second === second) latest.completed += count;
    else if (this.recentSeconds.push({ second, completed: count }) > RATE_SECONDS) this.recentSeconds.shift();
  }

  failed(error: unknown): void {
    const { type, message } = describeError(error);
    this.lastError = { type, message: headerText(message), at: new Date(this.clock.now()) };
  }

  /** Messages completed a second, lately. */
  rate(): number {
    const now = this.clock.now() / 1000;
    const from = Math.floor(now) - RATE_SECONDS + 1;
    const total = this.recentSeconds.reduce(
      (sum, { second, completed }) => sum + (second >= from ? completed : 0),
      0,
    );
    return Number((total / (now - from)).toFixed(1));
  }
}
