import { randomUUID } from 'node:crypto';
import { ConfigurationError } from '../../common/errors.js';
import { errorMessage } from '../../common/describe-error.js';
import type {
  Subscription,
  SubscriptionListener,
  SubscriptionRequest,
  SubscriptionState,
} from '../broker.js';
import type { MemoryQueue, QueueConsumer, StoredMessage } from './memory-queue.js';
import type { MemoryServer } from './memory-server.js';
import { compileSelector, type Selector } from './selector.js';

export class MemorySubscription implements Subscription, QueueConsumer {
  private readonly unacknowledged = new Set<StoredMessage>();
  private queue: MemoryQueue | undefined;
  /** The topic that it listens to only while it is open. */
  private listensTo: string | undefined;
  private selects: Selector = () => true;
  private throttled = false;
  private closed = false;

  constructor(
    private readonly server: MemoryServer,
    private readonly request: SubscriptionRequest,
    private readonly listener: SubscriptionListener,
    private readonly onClose: () => void,
  ) {
    queueMicrotask(() => this.closed || listener.onState(this.open()));
  }

  get hasRoom(): boolean {
    return !this.throttled && this.unacknowledged.size < this.request.prefetch;
  }

  accepts({ message }: StoredMessage): boolean {
    return this.selects(message.headers);
  }

  deliver(stored: StoredMessage): void {
    const { headers, body, form, expiresAt } = stored.message;
    this.unacknowledged.add(stored);
    this.listener.onDelivery({
      headers: { ...headers, 'message-id': stored.id },
      body,
      form,
      expiresAt,
      brokerId: stored.id,
      redelivered: stored.redelivered,
      opaque: false,
      portableHeaders: () => ({ ...headers }),
      ack: () => void (this.unacknowledged.delete(stored) && this.queue?.wake()),
      abandon: () => false,
    });
  }

  throttle(throttled: boolean): void {
    this.throttled = throttled;
    this.queue?.wake();
  }

  close(): Promise<void> {
    this.closed = true;
    if (this.queue && this.listensTo) this.server.unbind(this.listensTo, this.queue);
    this.queue?.detach(this, [...this.unacknowledged]);
    this.queue = undefined;
    this.unacknowledged.clear();
    this.onClose();
    return Promise.resolve();
  }

  private open(): SubscriptionState {
    const { source, selector } = this.request;
    let selects: Selector;
    try {
      selects = compileSelector(selector);
    } catch (error) {
      const cause = `The selector "${selector}" is not valid: ${errorMessage(error)}. Correct it.`;
      return { state: 'down', cause: new ConfigurationError(cause) };
    }

    if (source.kind === 'topic' || source.kind === 'replies') {
      this.listensTo = source.kind === 'topic' ? source.name : `mdb.replies.${randomUUID()}`;
      this.queue = this.server.privateQueue();
      this.server.bind(this.listensTo, this.queue, selects);
    } else {
      const address = source.kind === 'feed' ? source.of : source;
      this.queue = this.server.queue(address);
      if (address.kind === 'subscription') this.server.bind(address.name, this.queue, selects);
      else this.selects = selects;
    }
    this.queue.attach(this);
    return source.kind === 'replies'
      ? { state: 'active', replyTo: `/topic/${this.listensTo}` }
      : { state: 'active' };
  }
}
