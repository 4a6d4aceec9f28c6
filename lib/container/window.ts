import type { EndpointSettings } from './endpoint-settings.js';

/** Enough that a pool of quick handlers doesn't run dry while acknowledgements travel. */
const MESSAGES_PER_SLOT = 32;
/** Room to see past a run of one key, or to fill many groups side by side. */
const WITH_KEYS = 1000;
const WITH_GROUPS = 5000;
/** ActiveMQ takes no more than 32,766. */
export const LARGEST_PREFETCH = 30_000;

/** How many messages to hold for a pool of this size: one round at work, and the next one ready. */
export function prefetchFor(settings: EndpointSettings, poolSize: number): number {
  const { prefetch, batch, messagesPerTransaction, orderKey } = settings;
  const perSlot = Math.max(2 * (batch?.completionSize ?? messagesPerTransaction), MESSAGES_PER_SLOT);
  const least = batch?.groupBy ? WITH_GROUPS : orderKey ? WITH_KEYS : 1;
  return prefetch ?? Math.min(Math.max(perSlot * poolSize, least), LARGEST_PREFETCH);
}

/** The messages that occupy every slot once. */
export function oneRound({ batch }: EndpointSettings, poolSize: number): number {
  return poolSize * (batch?.completionSize ?? 1);
}

/** The messages that one connection has delivered and that are not acknowledged yet. */
export class Window {
  count = 0;
  bytes = 0;
  /** Once it is closed, its messages are the broker's again. */
  open = true;
  private throttled = false;

  constructor(
    readonly prefetch: number,
    private readonly maxBytes: number,
    private readonly throttle: (throttled: boolean) => void,
  ) {}

  get full(): boolean {
    return this.throttled || this.count >= this.prefetch;
  }

  enter(bytes: number): void {
    this.count++;
    this.bytes += bytes;
    this.setThrottled(this.bytes >= this.maxBytes);
  }

  leave(bytes: number): void {
    this.count--;
    this.bytes -= bytes;
    this.setThrottled(this.bytes >= this.maxBytes);
  }

  close(): void {
    this.setThrottled(false);
    this.open = false;
  }

  private setThrottled(throttled: boolean): void {
    if (this.open && throttled !== this.throttled) this.throttle((this.throttled = throttled));
  }
}
