import { type CancelTimer, systemClock } from '../../../common/clock.js';

/** The time for which a connection may take more sends. It can only get shorter. */
export class Lease {
  private endsAt = Infinity;
  private shortestTerm = Infinity;
  private cancelTimer: CancelTimer | undefined;

  constructor(private readonly onExpiry: () => void) {}

  /** By the clock, since a send can come before the timer when the event loop was blocked. */
  get expired(): boolean {
    return this.endsAt <= performance.now();
  }

  /** Has it expire `term` from now, if not earlier. */
  limit(term: number | undefined): void {
    // One that is no shorter than an earlier term would end after it.
    if (term === undefined || term >= this.shortestTerm) return;
    this.shortestTerm = term;
    const now = performance.now();
    this.endsAt = Math.min(this.endsAt, now + term);
    this.cancel();
    this.cancelTimer = systemClock.after(this.endsAt - now, this.onExpiry);
  }

  cancel(): void {
    this.cancelTimer?.();
  }
}
