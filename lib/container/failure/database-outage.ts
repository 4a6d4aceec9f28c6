import { backoff } from '../../common/backoff.js';
import { type CancelTimer, systemClock } from '../../common/clock.js';
import { errorMessage } from '../../common/describe-error.js';
import type { DeliveryLog } from '../../transaction/delivery-log.js';

/** After this, the endpoint gives its messages back: another instance may reach the database. */
const LASTING = 60_000;
/** Even when the probe passes, so that a fault which it doesn't see causes no busy loop. */
const SHORTEST_PAUSE = 20;

/** Watches a database that has failed, until it answers again. */
export class DatabaseOutage {
  /** Set once a probe has failed too. A mere deadlock never gets that far. */
  problem: string | undefined;
  lasting = false;
  private watching: Promise<void> | undefined;
  private cancelPause: CancelTimer | undefined;
  private stopped = false;

  constructor(
    private readonly log: DeliveryLog,
    private readonly onChange: () => void,
  ) {}

  get active(): boolean {
    return this.watching !== undefined;
  }

  /** Resolves when the outage is over. */
  report(): Promise<void> {
    if (this.watching) return this.watching;
    const watching = (this.watching = this.watch());
    this.onChange();
    return watching;
  }

  stop(): void {
    this.stopped = true;
    this.cancelPause?.();
  }

  private async watch(): Promise<void> {
    const since = systemClock.now();
    for (let probes = 1; ; probes++) {
      await this.pause(backoff(probes, SHORTEST_PAUSE, 2000));
      try {
        await this.log.probe();
        break;
      } catch (error) {
        this.problem = errorMessage(error);
        this.lasting = systemClock.now() - since > LASTING;
        this.onChange();
      }
    }
    this.watching = this.problem = undefined;
    this.lasting = false;
    this.onChange();
  }

  /** Never ends once the endpoint has stopped. */
  private pause(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      if (!this.stopped) this.cancelPause = systemClock.after(milliseconds, resolve);
    });
  }
}
