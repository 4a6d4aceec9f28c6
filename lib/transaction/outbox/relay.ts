import { type CancelTimer, systemClock } from '../../common/clock.js';
import { Backlog } from '../backlog.js';
import { chunks } from '../sql/chunks.js';
import { PAGE, type Selection } from './outbox.js';
import type { OutboxReport } from './outbox-report.js';
import type { Recovery } from './recovery.js';
import type { StoredMessage } from './stored-message.js';

/** Covers the time between reading our clock and the database's. Whatever it misses, polling finds. */
const OVERLAP = 5000;

/** Decides when messages leave the outbox: after a commit, when they are due, and on request. */
export class Relay {
  private readonly passes = new Set<Promise<unknown>>();
  private readonly committed = new Backlog<string>((ids) => this.sendCommitted(ids), 0);
  private readonly due = new Backlog<number>((times) => this.sendDue(times), 0);
  private alarm: { time: number; cancel: CancelTimer } | undefined;

  constructor(
    private readonly recovery: Recovery,
    private readonly report: OutboxReport,
    private readonly isUp: (broker: string) => boolean,
  ) {}

  /** Sends all that is ready, and sets the alarm for what is not. */
  async sweep(selection: Selection): Promise<number> {
    // Asked first, so that nothing can become ready between the two questions.
    this.expect(Date.now() + (await this.report.untilNextReady()));
    return this.pass(selection);
  }

  /** Sends what a transaction stored, as far as it turns out to have committed. */
  sendTransaction(id: string): void {
    this.committed.add([id]);
  }

  /** Tries again at once, unless the broker is down. That also records why a message is refused. */
  retry(unsent: readonly StoredMessage[]): void {
    for (const { transactionId, message } of unsent)
      if (this.isUp(message.broker)) this.sendTransaction(transactionId);
  }

  /** Looks for due messages at this time. One alarm is enough, since each look finds the next time. */
  expect(time: number): void {
    if (time >= (this.alarm?.time ?? Infinity) || this.recovery.stopped) return;
    this.alarm?.cancel();
    const ring = (): void => {
      this.alarm = undefined;
      this.due.add([time]);
    };
    this.alarm = { time, cancel: systemClock.after(time - Date.now(), ring) };
  }

  /** Sends what has just committed, and lets the passes under way finish their page. */
  async stop(): Promise<void> {
    await this.committed.close();
    this.halt();
    await Promise.allSettled([this.due.close(), ...this.passes]);
  }

  halt(): void {
    this.recovery.stopped = true;
    this.alarm?.cancel();
  }

  private pass(selection: Selection): Promise<number> {
    const pass = this.recovery.pass(selection).finally(() => this.passes.delete(pass));
    this.passes.add(pass);
    return pass;
  }

  private async sendCommitted(ids: readonly string[]): Promise<void> {
    for (const transactions of chunks([...new Set(ids)], PAGE.messages))
      await this.pass({ eager: true, transactions });
  }

  private async sendDue(times: readonly number[]): Promise<void> {
    const earliest = times.reduce((a, b) => Math.min(a, b));
    if (!this.recovery.stopped) await this.sweep({ eager: false, recent: Date.now() - earliest + OVERLAP });
  }
}
