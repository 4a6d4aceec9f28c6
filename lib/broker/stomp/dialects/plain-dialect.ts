import { ConfigurationError } from '../../../common/errors.js';
import { type Address, type SubscriptionAddress, pathOf } from '../../../message/address.js';
import type { OutgoingMessage } from '../../../message/message.js';
import type { SubscriptionRequest } from '../../broker.js';
import { isProtocolHeader, refusal } from '../../check-message.js';
import type { BrokerError } from '../connection/broker-error.js';
import type { Connection } from '../connection/connection.js';
import type { Frame, FrameHeaders } from '../wire/frame.js';
import type { Dialect, Reading, SendPlan, SubscribePlan } from './dialect.js';

const USE_A_KNOWN_BROKER = 'ActiveMQ, Artemis and RabbitMQ can, unless they are set to hide their name';

/** STOMP as the specification has it, for an unknown broker. The other dialects say how theirs differs. */
export class PlainDialect implements Dialect {
  readonly ackDeadline: number = Infinity;
  readonly sendsInTransactions: boolean = false;
  readonly deafWhileBlocked: boolean = false;

  /** `server` is the broker's name and version. */
  constructor(readonly server: string) {}

  needsFeed(_address: SubscriptionAddress, _selector: string | undefined): boolean {
    return false;
  }

  canRequeue({ kind }: Address): boolean {
    return kind === 'queue' || kind === 'subscription';
  }

  maxFrameSize(): number {
    return Infinity;
  }

  ownsHeader(name: string): boolean {
    return isProtocolHeader(name);
  }

  objection(_message: OutgoingMessage): string | undefined {
    return undefined;
  }

  sendPlan(message: OutgoingMessage): SendPlan {
    const needs = isDelayed(message) ? 'delay' : message.destination.kind === 'subscription' && 'share';
    if (needs) throw refusal(message, `this broker is not known to ${needs} messages. ${USE_A_KNOWN_BROKER}`);
    return { headers: sendHeaders(message, pathOf(message.destination)) };
  }

  subscribePlan(
    { source, selector, inspecting }: SubscriptionRequest,
    _connection: Connection,
  ): SubscribePlan {
    const cannot = (what: string): Error =>
      new ConfigurationError(`This broker is not known to ${what}. ${USE_A_KNOWN_BROKER}.`);
    if (source.kind === 'replies') throw cannot('keep a private queue for replies');
    if (source.kind === 'subscription' || source.kind === 'feed') throw cannot('share a subscription');
    if (selector !== undefined && !inspecting) throw cannot('obey a selector');
    return { headers: { destination: pathOf(source) } };
  }

  read({ body }: Frame): Reading {
    return { body, form: 'untyped', opaque: false };
  }

  brokerId(_headers: FrameHeaders): string | undefined {
    return undefined;
  }

  canAbandon(_headers: FrameHeaders): boolean {
    return false;
  }

  isForeign(_headers: FrameHeaders): boolean {
    return false;
  }

  isWornByReturns(_headers: FrameHeaders): boolean {
    return false;
  }

  learn(_error: BrokerError): boolean {
    return false;
  }
}

export function isDelayed({ notBefore }: OutgoingMessage): boolean {
  return notBefore !== undefined && notBefore > Date.now();
}

/** Names are unique to a broker, not to a topic. Neither part can pass for the other. */
export function queueOfSubscription({ name, subscription }: SubscriptionAddress): string {
  return `${subscription.replaceAll('@', '%40')}@${name}`;
}

export function sendHeaders(message: OutgoingMessage, destination: string): SendPlan['headers'] {
  const { body, form, persistent, expiresAt } = message;
  return {
    destination,
    // `false` would make RabbitMQ declare the queue as not durable.
    persistent: persistent ? 'true' : undefined,
    expires: expiresAt === undefined ? undefined : String(Math.ceil(expiresAt)),
    // To a JMS broker, a length means a BytesMessage. Without one, a NUL would end the frame.
    'content-length': form === 'bytes' || body.includes(0) ? String(body.length) : undefined,
  };
}
