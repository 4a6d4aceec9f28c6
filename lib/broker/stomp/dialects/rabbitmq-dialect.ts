import { randomUUID } from 'node:crypto';
import { ConfigurationError } from '../../../common/errors.js';
import { type Address, pathOf } from '../../../message/address.js';
import type { OutgoingMessage } from '../../../message/message.js';
import type { SubscriptionRequest } from '../../broker.js';
import { isLonger, refusal } from '../../check-message.js';
import type { BrokerError } from '../connection/broker-error.js';
import type { Frame, FrameHeaders } from '../wire/frame.js';
import type { Reading, SendPlan, SubscribePlan } from './dialect.js';
import { isDelayed, PlainDialect, queueOfSubscription, sendHeaders } from './plain-dialect.js';
import { delayedPlan } from './rabbitmq-delay.js';

/** Most of these would become arguments of the queue that a SEND declares. */
const OWN_HEADER =
  /^(expiration|user-id|durable|auto-delete|exclusive|x-(queue-(name|type)|expires|message-ttl|max-(length|length-bytes|priority|age)|dead-letter-[\w-]+|(first|last)-death-\w+|death|delivery-count|acquired-count|stream-[\w-]+))$/;
const SHORT_PROPERTY =
  /^(content-type|content-encoding|correlation-id|reply-to|type|amqp-message-id|app-id)$/;
const SHORT_STRING = 255;
/** From 4.2.6 it closes the connection past 100 headers. Up to ten of those are the frame's own. */
const COUNTS_HEADERS = /\/(4\.2\.([6-9]|\d\d)|4\.([3-9]|\d\d)|[5-9]\.)/;
const MOST_HEADERS = 90;
/** A connection declares each queue once. If that is deleted later, what is sent is confirmed and dropped. */
const DECLARATION_LEASE = 5000;
/** We may not declare it, or not as it is. Either way, it may be there already. */
const NOT_OURS = /inequivalent arg '[^']*' for queue '(.*?)' in vhost/;
const DECLARING_REFUSED = /access to queue '(.*?)' in vhost/;
const GONE = /no queue '(.*?)' in vhost/;
const REPLY_QUEUE = /^\/reply-queue\/(?=[^/]+$)/;

export class RabbitMqDialect extends PlainDialect {
  override readonly ackDeadline = 30 * 60_000;
  override readonly deafWhileBlocked = true;
  /** Queues to use as they are, with no declaration. */
  private readonly existing = new Set<string>();
  private consuming = false;

  override canRequeue(address: Address): boolean {
    return super.canRequeue(address) || address.name.startsWith('/amq/queue/');
  }

  override maxFrameSize(): number {
    return /\/(2\.|3\.(\d|10|11)\b)/.test(this.server) ? Infinity : 4 * 1024 * 1024;
  }

  override ownsHeader(name: string): boolean {
    return super.ownsHeader(name) || OWN_HEADER.test(name);
  }

  override objection({ headers }: OutgoingMessage): string | undefined {
    for (const name in headers) {
      const value = headers[name] ?? '';
      if (
        isLonger(name, '', SHORT_STRING) ||
        (isLonger('', value, SHORT_STRING) && SHORT_PROPERTY.test(name))
      ) {
        return `RabbitMQ has ${SHORT_STRING} bytes for a header's name, and for "${name.slice(0, 50)}". Shorten it`;
      }
    }
    const { timestamp } = headers;
    if (timestamp === undefined || /^\d{1,18}$/.test(timestamp)) return undefined;
    return 'on RabbitMQ the header "timestamp" is a whole number. Rename it';
  }

  override sendPlan(message: OutgoingMessage): SendPlan {
    const { destination, expiresAt } = message;
    if (COUNTS_HEADERS.test(this.server) && Object.keys(message.headers).length > MOST_HEADERS) {
      throw refusal(message, `this RabbitMQ takes ${MOST_HEADERS} headers at most. Move some to the body`);
    }
    const queue = queueOf(destination);
    const headers = sendHeaders(message, queue === undefined ? pathOf(destination) : this.pathOfQueue(queue));
    headers['content-length'] = String(message.body.length);
    // A bare name is what an AMQP replier expects. A STOMP one gets the prefix back.
    headers['reply-to'] = message.headers['reply-to']?.replace(REPLY_QUEUE, '');
    if (expiresAt !== undefined)
      headers['expiration'] = String(Math.max(Math.ceil(expiresAt - Date.now()), 0));
    if (isDelayed(message)) return { ...delayedPlan(message, headers, queue), lease: DECLARATION_LEASE };
    return {
      headers,
      lease: queue === undefined || this.existing.has(queue) ? undefined : DECLARATION_LEASE,
    };
  }

  override subscribePlan({ source, selector, prefetch, inspecting }: SubscriptionRequest): SubscribePlan {
    if (selector !== undefined && !inspecting) {
      throw new ConfigurationError(
        'RabbitMQ ignores selectors. Remove the selector, and route by topic or filter in the handler.',
      );
    }
    if (source.kind === 'feed')
      throw new ConfigurationError('RabbitMQ shares subscriptions, and needs no feed.');
    this.consuming = true;
    const window = { 'prefetch-count': String(Math.min(prefetch, 65_535)) };

    if (source.kind === 'replies') {
      const name = `mdb.replies.${randomUUID()}`;
      const headers = { ...window, destination: `/topic/${name}`, 'x-queue-name': name, exclusive: 'true' };
      return { headers, replyTo: `/reply-queue/${name}` };
    }
    const queue = queueOf(source);
    if (queue === undefined)
      return { headers: { ...window, destination: pathOf(source), exclusive: 'true' } };
    if (source.kind === 'queue' || this.existing.has(queue)) {
      return { headers: { ...window, destination: this.pathOfQueue(queue) } };
    }
    if (isLonger(queue, '', SHORT_STRING)) {
      throw new ConfigurationError(`RabbitMQ has ${SHORT_STRING} bytes for the name "${queue}". Shorten it.`);
    }
    const shared = { 'x-queue-name': queue, durable: 'true', 'auto-delete': 'false' };
    return { headers: { ...window, ...shared, destination: pathOf(source) } };
  }

  override read(frame: Frame): Reading {
    const { headers } = frame;
    // It counts from when the message was queued, which isn't known. So this is the latest it could be.
    if (headers['expiration']) headers['expires'] ??= String(Date.now() + Number(headers['expiration']));
    return super.read(frame);
  }

  override brokerId(headers: FrameHeaders): string | undefined {
    return headers['amqp-message-id'] || undefined;
  }

  /** Only a quorum queue counts. */
  override isWornByReturns(headers: FrameHeaders): boolean {
    return Number(headers['x-delivery-count']) > 0;
  }

  override learn({ message }: BrokerError): boolean {
    this.existing.delete(GONE.exec(message)?.[1] ?? '');
    // A send to a queue that isn't there is confirmed and dropped, so only a consumer may guess.
    const queue = (NOT_OURS.exec(message) ?? (this.consuming ? DECLARING_REFUSED.exec(message) : null))?.[1];
    if (queue === undefined || this.existing.has(queue)) return false;
    this.existing.add(queue);
    return true;
  }

  private pathOfQueue(name: string): string {
    return this.existing.has(name) ? `/amq/queue/${name}` : `/queue/${name}`;
  }
}

function queueOf(address: Address): string | undefined {
  if (address.kind === 'subscription') return queueOfSubscription(address);
  return address.kind === 'queue' ? address.name : undefined;
}
