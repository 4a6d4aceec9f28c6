import { randomUUID } from 'node:crypto';
import type { Clock } from '../../common/clock.js';
import type { Address } from '../../message/address.js';
import type { OutgoingMessage } from '../../message/message.js';
import { MemoryQueue } from './memory-queue.js';
import type { Selector } from './selector.js';

const named = new Map<string, MemoryServer>();

/** The queues and topics behind a `memory://` URL. */
export class MemoryServer {
  private readonly queues = new Map<string, MemoryQueue>();
  private readonly topics = new Map<string, Map<MemoryQueue, Selector>>();
  private readonly idPrefix = `ID:${randomUUID()}:`;
  private sequence = 0;

  private constructor(private readonly clock: Clock) {}

  /** A server with a name is shared by the whole process, and outlives its applications. */
  static open(name: string, clock: Clock): MemoryServer {
    const server = named.get(name) ?? new MemoryServer(clock);
    if (name) named.set(name, server);
    return server;
  }

  /** Whether a consumer is about to get a message. */
  get busy(): boolean {
    const subscribed = [...this.topics.values()].flatMap((subscribers) => [...subscribers.keys()]);
    return [...this.queues.values(), ...subscribed].some((queue) => queue.busy);
  }

  queue(address: Address): MemoryQueue {
    const key = address.kind === 'subscription' ? `${address.name}\n${address.subscription}` : address.name;
    const queue = this.queues.get(key) ?? this.privateQueue();
    this.queues.set(key, queue);
    return queue;
  }

  privateQueue(): MemoryQueue {
    return new MemoryQueue(this.clock);
  }

  bind(topic: string, queue: MemoryQueue, selector: Selector): void {
    const subscribers = this.topics.get(topic) ?? new Map<MemoryQueue, Selector>();
    this.topics.set(topic, subscribers.set(queue, selector));
  }

  unbind(topic: string, queue: MemoryQueue): void {
    const subscribers = this.topics.get(topic);
    if (subscribers?.delete(queue) && subscribers.size === 0) this.topics.delete(topic);
  }

  route(message: OutgoingMessage): void {
    const id = this.idPrefix + ++this.sequence;
    const { destination } = message;
    if (destination.kind !== 'topic') {
      return this.queue(destination).push({ id, message, redelivered: false });
    }
    for (const [queue, selects] of this.topics.get(destination.name) ?? []) {
      if (selects(message.headers)) queue.push({ id, message, redelivered: false });
    }
  }
}
