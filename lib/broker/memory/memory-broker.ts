import { type CancelTimer, type Clock, systemClock } from '../../common/clock.js';
import { BrokerUnavailableError } from '../../common/errors.js';
import type { OutgoingMessage } from '../../message/message.js';
import type { BrokerSettings } from '../broker-settings.js';
import type {
  Broker,
  BrokerStatus,
  BrokerTraits,
  Subscription,
  SubscriptionListener,
  SubscriptionRequest,
} from '../broker.js';
import { checkMessage, isProtocolHeader, reservedHeader } from '../check-message.js';
import { MemoryServer } from './memory-server.js';
import { MemorySubscription } from './memory-subscription.js';

const MEMORY_URL = /^\s*memory:\/\/(\S*)\s*$/i;

/** An embedded broker for samples and tests. What it holds is gone when the process ends. */
export class MemoryBroker implements Broker {
  readonly traits: BrokerTraits = {
    ackDeadline: Infinity,
    needsFeed: () => false,
    canRequeue: (address) => address.kind !== 'topic',
  };
  readonly server: MemoryServer;
  private readonly url: string;
  private readonly subscriptions = new Set<Subscription>();
  private readonly delayed = new Map<OutgoingMessage, CancelTimer>();
  private state: BrokerStatus['state'] = 'connecting';

  constructor(
    private readonly settings: BrokerSettings,
    private readonly clock: Clock = systemClock,
  ) {
    const name = MEMORY_URL.exec(String(settings.url))?.[1] ?? '';
    this.url = `memory://${name}`;
    this.server = MemoryServer.open(name, clock);
  }

  static serves(url: BrokerSettings['url']): boolean {
    return typeof url === 'string' && MEMORY_URL.test(url);
  }

  start(onChange: (status: BrokerStatus) => void): Promise<void> {
    this.state = 'connected';
    onChange(this.status());
    return Promise.resolve();
  }

  status(): BrokerStatus {
    return { state: this.state, url: this.url, server: 'memory' };
  }

  check(message: OutgoingMessage): void {
    checkMessage(message);
  }

  send(message: OutgoingMessage): Promise<void> {
    if (this.state === 'closed') {
      const cause = `Broker "${this.settings.name}" is closed. Send before the application shuts down.`;
      return Promise.reject(new BrokerUnavailableError(cause));
    }
    const reserved = Object.keys(message.headers).find(isProtocolHeader);
    if (reserved) return Promise.reject(reservedHeader(message, reserved));
    const wait = (message.notBefore ?? 0) - this.clock.now();
    if (wait > 0) this.delay({ ...message }, wait);
    else this.server.route(message);
    return Promise.resolve();
  }

  subscribe(request: SubscriptionRequest, listener: SubscriptionListener): Subscription {
    const subscription: Subscription = new MemorySubscription(this.server, request, listener, () =>
      this.subscriptions.delete(subscription),
    );
    this.subscriptions.add(subscription);
    return subscription;
  }

  async close(): Promise<void> {
    this.state = 'closed';
    this.delayed.forEach((cancel) => cancel());
    await Promise.all([...this.subscriptions].map((subscription) => subscription.close()));
  }

  private delay(message: OutgoingMessage, wait: number): void {
    const route = (): void => {
      this.delayed.delete(message);
      this.server.route(message);
    };
    this.delayed.set(message, this.clock.after(wait, route));
  }
}
