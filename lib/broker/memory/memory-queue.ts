import Denque from 'denque';
import type { Clock } from '../../common/clock.js';
import type { OutgoingMessage } from '../../message/message.js';

export interface StoredMessage {
  readonly id: string;
  readonly message: OutgoingMessage;
  redelivered: boolean;
}

export interface QueueConsumer {
  readonly hasRoom: boolean;
  accepts(stored: StoredMessage): boolean;
  deliver(stored: StoredMessage): void;
}

/** Hands each message to one of its consumers, in turn. */
export class MemoryQueue {
  private readonly waiting = new Denque<StoredMessage>();
  /** Kept apart so that they aren't looked at again until the consumers change. */
  private unwanted: StoredMessage[] = [];
  private readonly consumers: QueueConsumer[] = [];
  /** Each `JMSXGroupID` stays with one consumer for as long as that is attached. */
  private readonly groups = new Map<string, QueueConsumer>();
  private turn = 0;
  private dispatching = false;

  constructor(private readonly clock: Clock) {}

  /** Whether a consumer is about to get a message. */
  get busy(): boolean {
    return this.dispatching;
  }

  contents(): StoredMessage[] {
    return [...this.unwanted, ...this.waiting.toArray()];
  }

  push(stored: StoredMessage): void {
    this.waiting.push(stored);
    this.wake();
  }

  attach(consumer: QueueConsumer): void {
    this.consumers.push(consumer);
    this.putBack([]);
  }

  detach(consumer: QueueConsumer, unacknowledged: StoredMessage[]): void {
    this.consumers.splice(this.consumers.indexOf(consumer), 1);
    for (const [group, owner] of this.groups) if (owner === consumer) this.groups.delete(group);
    for (const stored of unacknowledged) stored.redelivered = true;
    this.putBack(unacknowledged);
  }

  /** Delivers on a later turn of the event loop, as a socket would. */
  wake(): void {
    if (this.dispatching || this.waiting.isEmpty()) return;
    this.dispatching = true;
    setImmediate(() => {
      this.dispatching = false;
      this.dispatch();
    });
  }

  private putBack(messages: StoredMessage[]): void {
    for (const stored of [...messages, ...this.unwanted].reverse()) this.waiting.unshift(stored);
    this.unwanted = [];
    this.wake();
  }

  private dispatch(): void {
    const now = this.clock.now();
    while (this.consumers.some((consumer) => consumer.hasRoom)) {
      const stored = this.waiting.shift();
      if (!stored) return;
      if ((stored.message.expiresAt ?? Infinity) <= now) continue;

      const group = stored.message.headers['JMSXGroupID'];
      const owner = group === undefined ? undefined : this.groups.get(group);
      const interested = (owner ? [owner] : this.consumers).filter((consumer) => consumer.accepts(stored));
      const ready = interested.filter((consumer) => consumer.hasRoom);
      const chosen = ready[this.turn++ % ready.length];
      if (interested.length === 0) this.unwanted.push(stored);
      else if (!chosen) return void this.waiting.unshift(stored);
      else {
        if (group !== undefined) this.groups.set(group, chosen);
        chosen.deliver(stored);
      }
    }
  }
}
