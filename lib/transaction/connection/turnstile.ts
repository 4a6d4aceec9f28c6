import Denque from 'denque';
import type { QueryRunner } from 'typeorm';

/** How often to look whether a transaction that didn't pass through here has ended. */
const RECHECK = 20;

/**
 * Shares SQLite's one connection. We hold it alone, and only between the application's transactions.
 * The rest of the time the application's statements, the guests, use it as TypeORM always does.
 */
export class Turnstile {
  held = false;
  private guestsInside = 0;
  private scheduled = false;
  private readonly guests = new Denque<() => void>();
  private readonly holders = new Denque<() => void>();

  constructor(private readonly runner: () => QueryRunner) {}

  hold(): Promise<void> {
    return new Promise((admit) => {
      this.holders.push(admit);
      this.schedule();
    });
  }

  release(): void {
    this.held = false;
    this.schedule();
  }

  async visit<T>(action: () => Promise<T>): Promise<T> {
    if (this.held) await new Promise<void>((admit) => this.guests.push(admit));
    else this.guestsInside++;
    try {
      return await action();
    } finally {
      this.guestsInside--;
      this.schedule();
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
    const guest = this.guests.shift();
    if (guest) {
      this.guestsInside++;
      guest();
      this.schedule();
    } else if (this.guestsInside > 0 || this.runner().isTransactionActive) {
      this.schedule(RECHECK);
    } else {
      this.held = true;
      this.holders.shift()?.();
    }
  }
}
