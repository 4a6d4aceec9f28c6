import Denque from 'denque';
import type { QueryRunner } from 'typeorm';
import { DatabaseUnavailableError } from '../../common/errors.js';
import { PATIENCE } from './patience.js';

/** How often to look whether a transaction that didn't pass through here has ended. */
const RECHECK = 20;
/** For how many milliseconds holders follow each other before the event loop gets its turn. */
const STREAK = 4;

interface Holder {
  readonly since: number;
  readonly admit: () => void;
  readonly refuse: (reason: Error) => void;
}

/**
 * Shares SQLite's one connection. We hold it alone, and only between the application's transactions.
 * The rest of the time the application's statements, the guests, use it as TypeORM always does.
 */
export class SingleConnection {
  held = false;
  private guestsInside = 0;
  private scheduled = false;
  private releasedAt = 0;
  private streakEndsAt = 0;
  private readonly guests = new Denque<() => void>();
  private readonly holders = new Denque<Holder>();

  constructor(private readonly runner: () => QueryRunner) {}

  /** Waits for other holders however long they take, but not for a transaction that may be the caller's own. */
  hold(): Promise<void> {
    return new Promise((admit, refuse) => {
      this.holders.push({ since: performance.now(), admit, refuse });
      if (!this.admitHolder()) this.schedule();
    });
  }

  release(): void {
    this.held = false;
    this.releasedAt = performance.now();
    // A turn for each transaction would also mean a write to the socket for each acknowledgement.
    if (this.releasedAt < this.streakEndsAt) this.takeHolder()?.admit();
    this.schedule();
  }

  async visit<T>(action: () => Promise<T>): Promise<T> {
    if (this.held) await new Promise<void>((admit) => this.guests.push(admit));
    else this.guestsInside++;
    try {
      return await action();
    } finally {
      this.guestsInside--;
      // At once, or guests that follow each other without a pause would keep the connection for ever.
      if (!this.admitHolder()) this.schedule();
    }
  }

  /** One at each turn of the event loop: guests that resumed together would nest their transactions. */
  private schedule(delay?: number): void {
    if (this.scheduled || this.held || this.guests.length + this.holders.length === 0) return;
    this.scheduled = true;
    if (delay) setTimeout(() => this.admit(), delay);
    else setImmediate(() => this.admit());
  }

  private admit(): void {
    this.scheduled = false;
    if (this.held) return;
    this.refuseOverdue();
    const guest = this.guests.shift();
    if (guest) {
      this.guestsInside++;
      guest();
      this.schedule();
    } else if (!this.admitHolder()) this.schedule(RECHECK);
  }

  private admitHolder(): boolean {
    const holder = this.takeHolder();
    if (!holder) return false;
    this.streakEndsAt = performance.now() + STREAK;
    // After an INSERT, TypeORM has yet to ask sql.js for the generated id.
    setImmediate(holder.admit);
    return true;
  }

  private takeHolder(): Holder | undefined {
    const wanted = !this.held && this.holders.length > 0 && this.guests.length + this.guestsInside === 0;
    if (!wanted || this.runner().isTransactionActive) return undefined;
    this.held = true;
    return this.holders.shift();
  }

  private refuseOverdue(): void {
    const cutoff = performance.now() - PATIENCE.connection;
    if (this.releasedAt > cutoff || !this.runner().isTransactionActive) return;
    while ((this.holders.peekFront()?.since ?? Infinity) <= cutoff)
      this.holders
        .shift()
        ?.refuse(
          new DatabaseUnavailableError(
            `A transaction of the application has kept SQLite's only connection for ${PATIENCE.connection} ms. ` +
              'If it awaits a delayed send, pass that send { manager }. Await anything else after the commit.',
          ),
        );
  }
}
