import { errorMessage } from '../../common/describe-error.js';
import { ConfigurationError } from '../../common/errors.js';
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
import { checkMessage } from '../check-message.js';
import { Dialer } from './connection/dialer.js';
import { StompSubscription } from './consuming/stomp-subscription.js';
import { Sender } from './sending/sender.js';

/** A broker over STOMP: one connection that sends, and one more for each subscription. */
export class StompBroker implements Broker {
  private readonly dialer: Dialer;
  private readonly sender: Sender;
  private readonly subscriptions = new Set<Subscription>();
  private onChange: (status: BrokerStatus) => void = () => {};
  private state: BrokerStatus['state'] = 'connecting';
  private error: string | undefined;

  constructor(private readonly settings: BrokerSettings) {
    this.dialer = new Dialer(settings);
    this.sender = new Sender(this.dialer, settings, () => this.error);
  }

  get traits(): BrokerTraits | undefined {
    return this.sender.session?.dialect;
  }

  start(onChange: (status: BrokerStatus) => void): Promise<void> {
    this.onChange = onChange;
    return new Promise((resolve, reject) => {
      const run = this.sender.run((failure) => {
        if (this.state === 'connecting' && failure instanceof ConfigurationError) {
          this.error = failure.message;
          void this.close();
          return reject(failure);
        }
        this.change(failure ? 'down' : 'connected', failure && errorMessage(failure));
        resolve();
      });
      run.then(resolve, reject);
    });
  }

  status(): BrokerStatus {
    const connection = this.sender.session?.connection;
    const url = connection?.address.url ?? this.dialer.url;
    // Artemis goes on with a slogan.
    const server = connection?.greeting['server']?.replace(/(\/\S+) .*/, '$1');
    return { state: this.state, url, server, error: this.error };
  }

  check(message: OutgoingMessage): void {
    checkMessage(message);
    this.sender.check(message);
  }

  send(message: OutgoingMessage): Promise<void> {
    return this.sender.send(message);
  }

  subscribe(request: SubscriptionRequest, listener: SubscriptionListener): Subscription {
    const subscription = new StompSubscription(this.dialer, this.settings, request, listener);
    this.subscriptions.add(subscription);
    void subscription.finished.finally(() => this.subscriptions.delete(subscription));
    if (this.state === 'closed') void subscription.close();
    return subscription;
  }

  async close(): Promise<void> {
    this.state = 'closed';
    await Promise.all([this.sender.close(), ...[...this.subscriptions].map((each) => each.close())]);
  }

  private change(state: 'connected' | 'down', error: string | undefined): void {
    if (this.state === 'closed' || (state === this.state && error === this.error)) return;
    this.state = state;
    this.error = error;
    this.onChange(this.status());
  }
}
