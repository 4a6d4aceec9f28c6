import { randomUUID } from 'node:crypto';
import { ConfigurationError } from '../../../common/errors.js';
import type { Address, SubscriptionAddress } from '../../../message/address.js';
import type { OutgoingMessage } from '../../../message/message.js';
import type { SubscriptionRequest } from '../../broker.js';
import type { Frame, FrameHeaders } from '../wire/frame.js';
import { markingTheRest } from './artemis-redelivery.js';
import { ArtemisWindow } from './artemis-window.js';
import type { Reading, SendPlan, SubscribePlan } from './dialect.js';
import { isDelayed, PlainDialect, sendHeaders } from './plain-dialect.js';

const OWN_HEADER =
  /^(__?AMQ|AMQ_SCHEDULED_|(timestamp|destination-type|amqMessageId|JMSXUserID|ingress-timestamp)$)/;
/** What the Core, OpenWire and AMQP protocols leave on a message. */
const FOREIGN_HEADER = /^(__AMQ_CID$|__HDR_|JMS_AMQP|NATIVE_MESSAGE_ID$)/;
const OUR_REPLY_TO = /^\/(?:remote-)?(queue|topic|temp-queue|temp-topic)\//;
const JMS_REPLY_TO = /^(queue|topic|temp-queue|temp-topic):\/\//;
const TEMPORARY = /^\/remote-temp-(queue|topic)\//;
/** Artemis stores two bytes a character, and a large message's headers must fit in 100 KB. */
const HEADER_CHARACTERS = 48_000;

export class ArtemisDialect extends PlainDialect {
  private readonly window = new ArtemisWindow();

  override ownsHeader(name: string): boolean {
    return super.ownsHeader(name) || OWN_HEADER.test(name);
  }

  override objection({ headers }: OutgoingMessage): string | undefined {
    let characters = 0;
    for (const name in headers) characters += name.length + (headers[name]?.length ?? 0) + 5;
    if (characters <= HEADER_CHARACTERS) return undefined;
    return `Artemis takes ${HEADER_CHARACTERS} characters of headers in all. Move some to the body`;
  }

  override sendPlan(message: OutgoingMessage): SendPlan {
    const [destination, type] = route(message.destination);
    const headers = sendHeaders(message, destination);
    headers['destination-type'] = type;
    headers['reply-to'] = message.headers['reply-to']?.replace(OUR_REPLY_TO, '$1://');
    // Relative, so that it holds whatever the broker's clock says.
    if (isDelayed(message))
      headers['AMQ_SCHEDULED_DELAY'] = String(Math.ceil(message.notBefore! - Date.now()) + 1);
    return { headers };
  }

  override subscribePlan(request: SubscriptionRequest): SubscribePlan {
    return markingTheRest(request.prefetch, this.planFor(request));
  }

  private planFor(request: SubscriptionRequest): SubscribePlan {
    const { source, selector } = request;
    if (source.kind === 'feed')
      throw new ConfigurationError('Artemis shares subscriptions, and needs no feed.');
    const address: Address =
      source.kind === 'replies' ? { kind: 'topic', name: `mdb.replies.${randomUUID()}` } : source;
    const [destination, type] = route(address);
    const headers: FrameHeaders = { destination, 'subscription-type': type, selector };

    if (address.kind === 'native' || request.inspecting) return this.window.fixed(headers);
    if (address.kind === 'topic') {
      const replyTo = source.kind === 'replies' ? `/topic/${address.name}` : undefined;
      return { ...sparingQueue(address.name, this.window.fixed(headers)), replyTo };
    }
    if (address.kind === 'queue' || selector === undefined) return this.window.growing(headers, request);
    // Only a durable subscription gives its queue a filter. Connections with one client id share that queue.
    const durable = { ...headers, destination: address.name, 'durable-subscription-name': address.name };
    return {
      ...sparingQueue(address.name, this.window.growing(durable, request)),
      clientId: clientIdOf(address),
    };
  }

  override read({ headers, body }: Frame): Reading {
    const { 'reply-to': replyTo, _AMQ_GROUP_ID: group } = headers;
    if (group !== undefined) headers['JMSXGroupID'] = group;
    if (replyTo !== undefined) {
      headers['reply-to'] = replyTo.replace(JMS_REPLY_TO, '/$1/').replace(/^\/temp-/, '/remote-temp-');
    }
    if (isBytes(headers)) return { body, form: 'bytes', opaque: false };
    // Artemis reads a map or an object as if it were a text, and finds nothing or a NUL first.
    return { body, form: 'text', opaque: !body[0] && headers['content-type'] === undefined };
  }

  /** The part before the comma is the consumer's. The rest is a count, which another broker may repeat. */
  override brokerId({ 'message-id': id = '', timestamp }: FrameHeaders): string {
    return `${id.slice(id.indexOf(',') + 1)}-${timestamp}`;
  }

  override isForeign(headers: FrameHeaders): boolean {
    return Object.keys(headers).some((name) => FOREIGN_HEADER.test(name));
  }

  /** A lost connection counts, and an UNSUBSCRIBE does not. */
  override isWornByReturns(headers: FrameHeaders): boolean {
    return headers['redelivered'] === 'true';
  }

  override learn(): boolean {
    return this.window.learn();
  }
}

/** Where a queue has the topic's name, Artemis subscribes to the queue instead. Its messages aren't ours. */
function sparingQueue(name: string, plan: SubscribePlan): SubscribePlan {
  const onArrival: SubscribePlan['onArrival'] = (window, headers) => {
    if (headers['destination-type'] !== 'ANYCAST') return plan.onArrival?.(window, headers);
    const cause = `On Artemis, "${name}" is also a queue, whose messages this topic's listener would take`;
    void window.close(new ConfigurationError(`${cause}. Rename one of them.`));
  };
  return { ...plan, onArrival };
}

function clientIdOf({ subscription }: SubscriptionAddress): string {
  return subscription.replaceAll('.', '%2E');
}

function route(address: Address): [destination: string, routingType?: string] {
  switch (address.kind) {
    case 'queue':
      return [address.name, 'ANYCAST'];
    case 'topic':
      return [address.name, 'MULTICAST'];
    case 'subscription':
      return [`${address.name}::${clientIdOf(address)}.${address.name}`, 'MULTICAST'];
    case 'native':
      // With no type, a reply to a requester that has gone creates no queue.
      return [address.name.replace(TEMPORARY, '')];
  }
}

/** Artemis gives a text a `content-length` too, but as the last header. That of bytes precedes the id. */
function isBytes(headers: FrameHeaders): boolean {
  for (const name in headers) {
    if (name === 'message-id') return false;
    if (name === 'content-length') return true;
  }
  return false;
}
