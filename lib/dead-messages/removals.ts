import type { Delivery } from '../broker/broker.js';

const MOST_MESSAGES = 2000;
const MOST_BYTES = 16 * 1024 * 1024;

/** Takes messages off a queue, each only when the broker has confirmed its copy. It bounds those under way. */
export class Removals {
  private count = 0;
  private bytes = 0;
  private throttled = false;
  private onIdle: (() => void) | undefined;

  constructor(
    private readonly throttle: (throttled: boolean) => void,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  get idle(): boolean {
    return this.count === 0;
  }

  add(delivery: Delivery, confirmation: Promise<void>): void {
    const size = delivery.body.length;
    this.change(1, size);
    void confirmation.then(() => delivery.ack(), this.onFailure).then(() => this.change(-1, -size));
  }

  whenIdle(): Promise<void> {
    return this.idle ? Promise.resolve() : new Promise((resolve) => (this.onIdle = resolve));
  }

  private change(count: number, bytes: number): void {
    this.count += count;
    this.bytes += bytes;
    const load = Math.max(this.count / MOST_MESSAGES, this.bytes / MOST_BYTES);
    if (this.throttled ? load <= 0.5 : load >= 1) this.throttle((this.throttled = !this.throttled));
    if (this.idle) this.onIdle?.();
  }
}
