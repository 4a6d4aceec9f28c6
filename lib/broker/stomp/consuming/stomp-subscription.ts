import { ConfigurationError } from '../../../common/errors.js';
import type { BrokerSettings } from '../../broker-settings.js';
import type { Subscription, SubscriptionListener, SubscriptionRequest } from '../../broker.js';
import { BrokerError } from '../connection/broker-error.js';
import type { Connection } from '../connection/connection.js';
import { ClientIdTakenError, type Dialer } from '../connection/dialer.js';
import { Reconnection } from '../connection/reconnection.js';
import { chooseDialect } from '../dialects/choose-dialect.js';
import type { Dialect } from '../dialects/dialect.js';
import { StompConsumer } from './stomp-consumer.js';

/** How often an instance on standby asks whether the feed is free. */
const STANDBY_INTERVAL = 2000;

/** Keeps a consumer subscribed, on a connection of its own, until it is closed. */
export class StompSubscription implements Subscription {
  readonly finished: Promise<void>;
  private readonly reconnection = new Reconnection();
  private dialect: Dialect | undefined;
  private clientId: string | undefined;
  private consumer: StompConsumer | undefined;
  private throttled = false;
  private active = false;

  constructor(
    private readonly dialer: Dialer,
    private readonly settings: BrokerSettings,
    private readonly request: SubscriptionRequest,
    private readonly listener: SubscriptionListener,
  ) {
    this.finished = this.run();
  }

  throttle(throttled: boolean): void {
    this.throttled = throttled;
    this.consumer?.throttle(throttled);
  }

  settle(): Promise<void> {
    return this.consumer?.settle() ?? Promise.reject(new Error('the connection was lost'));
  }

  close(): Promise<void> {
    if (!this.reconnection.stopped) void this.consumer?.close();
    this.reconnection.stop();
    return this.finished;
  }

  private async run(): Promise<void> {
    const { reconnection, listener } = this;
    while (!reconnection.stopped) {
      this.active = false;
      const cause = await this.attempt().catch((error: Error) => error);
      this.consumer = undefined;
      if (!cause || reconnection.stopped) continue;
      if (cause instanceof ClientIdTakenError) {
        listener.onState({ state: 'standby' });
        await reconnection.wait(STANDBY_INTERVAL);
        continue;
      }
      const learnt = cause instanceof BrokerError && this.dialect?.learn(cause);
      if (learnt && !this.active) continue;
      listener.onState({ state: 'down', cause: this.explain(cause) });
      await reconnection.wait();
    }
  }

  /** Ends with its connection: with the cause, or with nothing if the next attempt should follow at once. */
  private async attempt(): Promise<Error | undefined> {
    const connection = await this.dialer.dial(this.reconnection.signal, this.clientId);
    try {
      return this.reconnection.stopped ? undefined : await this.consume(connection);
    } finally {
      await connection.disconnect();
    }
  }

  private async consume(connection: Connection): Promise<Error | undefined> {
    const { request, listener, settings } = this;
    const dialect = (this.dialect = chooseDialect(connection, this.dialect));
    const plan = dialect.subscribePlan(request, connection);
    // Only the broker's answer to CONNECT tells what CONNECT should have said.
    if (plan.clientId !== this.clientId) return void (this.clientId = plan.clientId);

    const consumer = (this.consumer = new StompConsumer(
      connection,
      dialect,
      request,
      plan,
      settings.heartbeat,
    ));
    await consumer.subscribe(settings.connectTimeout);
    if (this.reconnection.stopped) return undefined;
    this.active = true;
    this.reconnection.working();
    consumer.throttle(this.throttled);
    listener.onState({ state: 'active', replyTo: plan.replyTo });
    consumer.deliverTo((delivery) => listener.onDelivery(delivery));
    const cause = await connection.ended;
    return consumer.closedFor ?? cause;
  }

  private explain(cause: Error): Error {
    if (this.active || !(cause instanceof BrokerError && cause.lasting)) return cause;
    return new ConfigurationError(
      `Broker "${this.settings.name}" refused the subscription: "${cause.message}". ` +
        'Check the destination, the selector and the permissions of the login.',
    );
  }
}
