import type { CancelTimer } from '../common/clock.js';
import type { EndpointScope } from './endpoint-scope.js';
import type { Schedule } from './scheduling/schedule.js';

/** Shares of the broker's deadline. A batch or a redelivery may wait for half of it by design. */
const SHARE = { betweenLooks: 1 / 30, waitingForSlot: 1 / 6, waitingAtAll: 0.6 };

export function ackDeadline({ brokers, settings }: EndpointScope): number {
  return brokers.get(settings.broker).traits?.ackDeadline ?? Infinity;
}

/**
 * Narrows a window whose messages would wait past the broker's deadline for an acknowledgement. The broker
 * would take them back again and again, and in the end drop them. Subscribing anew hands them back once.
 */
export class Narrowing {
  /** The largest prefetch that the endpoint can work off in time. */
  widest = Infinity;
  private narrowedAt = 0;
  private cancelLook: CancelTimer | undefined;

  constructor(
    private readonly scope: EndpointScope,
    private readonly schedule: Schedule,
    private readonly onChange: () => void,
  ) {}

  /** Looks at a subscription now and then, until it is told of the next or is stopped. */
  watch(prefetch: number): void {
    const { clock, statistics } = this.scope;
    const deadline = ackDeadline(this.scope);
    const { completed } = statistics.counts;
    this.stop();
    if (deadline === Infinity) return;
    this.cancelLook = clock.after(deadline * SHARE.betweenLooks, () => {
      this.watch(prefetch);
      if (prefetch <= this.widest) this.look(prefetch, deadline, statistics.counts.completed - completed);
    });
  }

  stop(): void {
    this.cancelLook?.();
  }

  private look(prefetch: number, deadline: number, completed: number): void {
    const { clock, settings } = this.scope;
    const { pool } = this.schedule;
    const oneRound = pool.size * (settings.batch?.completionSize ?? 1);
    const late =
      pool.longestWait > deadline * SHARE.waitingForSlot ||
      clock.now() - this.schedule.waitingSince > deadline * SHARE.waitingAtAll;
    if (late) {
      // Even one round is too much if its messages all wait behind one key.
      const least = prefetch > oneRound ? oneRound : 1;
      this.widest = Math.max(Math.min(Math.floor(prefetch / 4), completed), least);
      this.narrowedAt = clock.now();
    } else if (clock.now() - this.narrowedAt > deadline) {
      this.widest = Math.max(this.widest, completed, oneRound);
    }
    this.onChange();
  }
}
