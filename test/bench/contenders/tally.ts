import { setTimeout as sleep } from 'node:timers/promises';
import type { Figures, Job } from '../job.js';
import { type Order, orderOf } from '../order.js';

const CALLERS = 100;
/** Lets the system fall idle between two messages. */
const PAUSE = 2;

export const RETRY_WAIT = 10;

export class PlannedFailure extends Error {}

/** The application's part of a round, the same for every contender, and its count of the work done. */
export class Tally {
  handled = 0;
  private readonly failed = new Set<number>();
  private readonly latestOfKey = new Map<string, number>();
  private readonly latencies: number[] = [];
  private cpuAtStart?: NodeJS.CpuUsage;
  private arrived?: () => void;

  constructor(private readonly job: Job) {}

  start(): void {
    this.cpuAtStart = process.cpuUsage();
  }

  /** The handler: waits, fails and checks the order as the job says, then runs its effect. */
  handle(order: Order, effect?: () => Promise<unknown>): Promise<void> | void {
    const { failing, keys, handlerTime } = this.job;
    this.arrived?.();
    if (failing && order.id % 10 === 0 && !this.failed.has(order.id)) {
      this.failed.add(order.id);
      throw new PlannedFailure();
    }
    if (!handlerTime && !effect) return this.finish(order, keys);
    const done = handlerTime ? sleep(handlerTime).then(effect) : effect!();
    return done.then(() => this.finish(order, keys));
  }

  /** Has the callers make the job's calls between them. */
  async callAtOnce(call: (order: Order) => Promise<unknown>): Promise<void> {
    const template = orderOf(this.job.count, this.job);
    let next = 0;
    const caller = async (): Promise<void> => {
      while (next < this.job.count) {
        await call({ ...template, id: next++ });
        this.handled++;
      }
    };
    await Promise.all(Array.from({ length: CALLERS }, caller));
  }

  /** Times each message from its send to its handler. */
  async sendOneByOne(send: (order: Order) => Promise<unknown>): Promise<void> {
    for (let id = 0; id < this.job.count; id++) {
      await sleep(PAUSE);
      const order = orderOf(id, this.job);
      const sentAt = performance.now();
      const arrival = new Promise((resolve) => {
        this.arrived = () => resolve(this.latencies.push(performance.now() - sentAt));
      });
      await Promise.all([send(order), arrival]);
    }
  }

  /** What only the process itself can measure. */
  async figures(): Promise<Figures> {
    const sorted = this.latencies.toSorted((a, b) => a - b);
    const [p50, p99] = [0.5, 0.99].map((share) => sorted[Math.ceil(sorted.length * share) - 1]);
    const cpu = cpuSince(this.cpuAtStart) / this.job.count;
    const idleCpu = this.job.work === 'idle' ? await cpuPercent(this.job.idleTime) : undefined;
    return { p50, p99, cpu, idleCpu, peakMemory: process.resourceUsage().maxRSS / 1024 };
  }

  /** An order out of turn is not counted, so the round fails. */
  private finish({ id, customer }: Order, keys: number | undefined): void {
    if (keys) {
      if (id < (this.latestOfKey.get(customer) ?? 0)) return console.error(`Order ${id} ran out of turn.`);
      this.latestOfKey.set(customer, id);
    }
    this.handled++;
  }
}

async function cpuPercent(milliseconds: number): Promise<number> {
  const before = process.cpuUsage();
  await sleep(milliseconds);
  return cpuSince(before) / 10 / milliseconds;
}

/** In microseconds. */
function cpuSince(before: NodeJS.CpuUsage | undefined): number {
  const { user, system } = process.cpuUsage(before);
  return user + system;
}
