import type { CancelTimer } from '../common/clock.js';
import { ackDeadline } from './ack-deadline.js';
import type { Worker } from './delivery/worker.js';
import type { EndpointScope } from './endpoint-scope.js';
import { oneRound } from './window.js';

/** Shares of the broker's deadline. A batch may have waited half of it to fill. */
const SHARE = { betweenLooks: 1 / 30, waitingForSlot: 1 / 6, waitingBehindKey: 0.6 };

/**
 * Narrows a window whose messages would wait past the broker's deadline for an acknowledgement. The broker
 * would take them back again and again, and in the end drop them. Subscribing anew hands them back once.
 */
export class Narrowing {
  /** The largest prefetch that the endpoint can work off in time. */
  widest = Infinity;
  private narrowedAt = 0;
  /** How many of the messages that were handed back may still be on the queue. */
  private returned = 0;
  private cancelLook: CancelTimer | undefined;

  constructor(
    private readonly scope: EndpointScope,
    private readonly worker: Worker,
    private readonly onChange: () => void,
  ) {}

  /** Looks at a subscription now and then, until it is told of the next or is stopped. */
  watch(prefetch: number): void {
    const { clock, statistics, brokers, settings } = this.scope;
    const deadline = ackDeadline(this.scope);
    const { completed } = statistics.counts;
    this.stop();
    // A broadcast's queue ends with its subscription, and takes its messages along.
    if (deadline === Infinity || !brokers.get(settings.broker).traits?.canRequeue(settings.address)) return;
    this.cancelLook = clock.after(deadline * SHARE.betweenLooks, () => {
      this.watch(prefetch);
      this.widest = this.fitting(prefetch, deadline, statistics.counts.completed - completed);
      this.onChange();
    });
  }

  stop(): void {
    this.cancelLook?.();
  }

  private fitting(prefetch: number, deadline: number, completed: number): number {
    const now = this.scope.clock.now();
    // Subscribing anew holds the pool until the running handlers end, and this one may never.
    if (now - this.worker.runningSince > deadline) return Math.max(this.widest, prefetch);
    if (prefetch > this.widest) return this.widest;

    const round = oneRound(this.scope.settings, this.worker.schedule.pool.size);
    this.returned -= completed;
    if (this.isLate(now, deadline)) {
      this.narrowedAt = now;
      this.returned = Math.max(this.returned, prefetch);
      // Even one round is too much if its messages all wait behind one key.
      return Math.max(Math.min(Math.floor(prefetch / 4), completed), prefetch > round ? round : 1);
    }
    // A quorum queue would put this window behind those, and out of its keys' order.
    if (this.returned > 0) return this.widest;
    return Math.max(this.widest, completed, now - this.narrowedAt > deadline ? round : 1);
  }

  /** Only waits that a smaller window would shorten count. One behind a stuck message is not among them. */
  private isLate(now: number, deadline: number): boolean {
    const { schedule } = this.worker;
    const patience = deadline * SHARE.waitingForSlot;
    return (
      schedule.pool.longestWait > patience ||
      now - schedule.behindKeysSince(now - patience) > deadline * SHARE.waitingBehindKey
    );
  }
}
