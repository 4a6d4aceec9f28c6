import type { Broker, Delivery, SubscriptionState } from '../broker/broker.js';
import { BrokerUnavailableError, ConfigurationError } from '../common/errors.js';

const PREFETCH = 1000;

export interface Requester {
  /** Called once, when there is a place for the reply. */
  send(replyTo: string): void;
  answer(reply: Delivery): void;
  fail(error: Error): void;
}

/** One broker's private destination for replies, and the requests that wait on it. */
export class ReplyInbox {
  private readonly unsent = new Map<string, Requester>();
  private readonly sent = new Map<string, Requester>();
  private replyTo: string | undefined;

  constructor(broker: Broker) {
    broker.subscribe(
      { source: { kind: 'replies' }, prefetch: PREFETCH },
      { onDelivery: (reply) => this.receive(reply), onState: (state) => this.changeTo(state) },
    );
  }

  expect(correlationId: string, requester: Requester): void {
    if (this.replyTo === undefined) return void this.unsent.set(correlationId, requester);
    this.sent.set(correlationId, requester);
    requester.send(this.replyTo);
  }

  forget(correlationId: string): void {
    this.unsent.delete(correlationId);
    this.sent.delete(correlationId);
  }

  close(): void {
    const error = new BrokerUnavailableError('The application shut down before the reply came.');
    for (const requester of [...this.unsent.values(), ...this.sent.values()]) requester.fail(error);
  }

  /** A late reply has no one waiting for it, and is dropped. */
  private receive(reply: Delivery): void {
    reply.ack();
    this.sent.get(reply.headers['correlation-id'] ?? '')?.answer(reply);
  }

  private changeTo(state: SubscriptionState): void {
    this.replyTo = state.state === 'active' ? state.replyTo : undefined;
    if (state.state === 'down') {
      const lost = `The connection for replies was lost, and the request may still be handled: ${state.cause.message}`;
      for (const requester of [...this.sent.values()]) requester.fail(new BrokerUnavailableError(lost));
      if (state.cause instanceof ConfigurationError)
        for (const each of [...this.unsent.values()]) each.fail(state.cause);
      return;
    }
    const waiting = [...this.unsent];
    this.unsent.clear();
    for (const [correlationId, requester] of waiting) this.expect(correlationId, requester);
  }
}
