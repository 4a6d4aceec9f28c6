import type Denque from 'denque';
import { LONGEST_TIMER } from '../../../common/clock.js';
import type { Connection } from '../connection/connection.js';
import type { PendingSend } from './send-queue.js';

const LOOKS_PER_TIMEOUT = 4;
/** A stall that begins this many timeouts after the last one ended has a cause of its own. */
const TIMEOUTS_TO_FORGET = 10;

/**
 * Ends a connection that stays alive but leaves a send unanswered past its timeout. A broker that is short of
 * room does so on every connection, and may take a copy from each later, so each gets twice as long as the
 * last. A receipt doesn't show that this is over: in an alarm, RabbitMQ confirms each connection's first send.
 */
export class StallWatch {
  /** In timeouts. */
  private patience = 1;
  private forgetAt = Infinity;

  constructor(
    private readonly inFlight: Denque<PendingSend>,
    private readonly timeout: number,
  ) {}

  watch(connection: Connection): void {
    let watched: PendingSend | undefined;
    let looks = 0;
    const look = (): void => {
      const oldest = this.inFlight.peekFront();
      if (!oldest || oldest !== watched) {
        [watched, looks] = [oldest, 0];
        if (performance.now() >= this.forgetAt) this.patience = 1;
      } else if (++looks >= this.patience * LOOKS_PER_TIMEOUT) this.end(connection);
    };
    const timer = setInterval(look, Math.min(this.timeout / LOOKS_PER_TIMEOUT, LONGEST_TIMER));
    void connection.ended.then(() => clearInterval(timer));
  }

  private end(connection: Connection): void {
    const cause = `no receipt for ${this.patience * this.timeout} ms. Check whether it is short of memory or disk`;
    this.patience *= 2;
    this.forgetAt = performance.now() + TIMEOUTS_TO_FORGET * this.timeout;
    connection.destroy(new Error(cause));
  }
}
