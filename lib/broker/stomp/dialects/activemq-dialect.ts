import { ConfigurationError } from '../../../common/errors.js';
import { type Address, type SubscriptionAddress, pathOf } from '../../../message/address.js';
import { HEADER } from '../../../message/header-names.js';
import type { OutgoingMessage } from '../../../message/message.js';
import type { SubscriptionRequest } from '../../broker.js';
import { refusal } from '../../check-message.js';
import type { Connection } from '../connection/connection.js';
import type { Frame, FrameHeaders } from '../wire/frame.js';
import { escapeHeader } from '../wire/header-codec.js';
import { backlogNudge } from './activemq-backlog.js';
import { GROUP_COPY, groupedApart, restoreGroup } from './activemq-groups.js';
import { copyOfId, ID_COPY, restoreId } from './activemq-ids.js';
import { browsingPlan, inspectionPlan } from './activemq-inspection.js';
import type { Reading, SendPlan, SubscribePlan } from './dialect.js';
import { fromJavaUtf8 } from './java-utf8.js';
import { isDelayed, PlainDialect, queueOfSubscription, sendHeaders } from './plain-dialect.js';

const OWN_HEADER =
  /^(timestamp|original-destination|transformation|amq-msg-type|scheduledJobId|AMQ_SCHEDULED_\w+|JMSX(UserID|DeliveryCount|GroupFirstForConsumer)|JMS(DeliveryMode|Expiration|Priority|Redelivered|ReplyTo|Timestamp))$/;
const SURROGATE = /[\uD800-\uDFFF]/;
/** These are no JMS properties, or are repaired, or are only there to be read by people. */
const SAFE_FROM_GARBLING = /^(correlation-id|type|JMSXGroupID|mdb_id|mdb_error)$/;
const LONGEST_LINE = 10 * 1024;

export class ActiveMqDialect extends PlainDialect {
  override readonly sendsInTransactions = true;
  readonly canBrowse = true;

  override needsFeed(address: SubscriptionAddress): boolean {
    return !isVirtual(address);
  }

  override ownsHeader(name: string): boolean {
    return super.ownsHeader(name) || name === GROUP_COPY || name === ID_COPY || OWN_HEADER.test(name);
  }

  override objection({ headers }: OutgoingMessage): string | undefined {
    for (const name in headers) {
      const value = headers[name] ?? '';
      if (SURROGATE.test(value) && !SAFE_FROM_GARBLING.test(name)) {
        return `ActiveMQ garbles emoji and other characters beyond U+FFFF in the header "${name}". Encode them`;
      }
      if (name.length + value.length < LONGEST_LINE / 4) continue;
      if (Buffer.byteLength(escapeHeader(name + value)) < LONGEST_LINE) continue;
      return `once escaped, the header "${name.slice(0, 50)}" is over ActiveMQ's 10 KB. Move it to the body`;
    }
    return undefined;
  }

  override sendPlan(message: OutgoingMessage): SendPlan {
    if (isDelayed(message)) {
      const cause = "ActiveMQ ignores a delay unless its scheduler is on, and doesn't say whether it is";
      throw refusal(message, `${cause}. Set dataSource, so that the database holds the message`);
    }
    const headers = sendHeaders(message, destinationOf(message.destination));
    headers[GROUP_COPY] = message.headers['JMSXGroupID'];
    headers[ID_COPY] = copyOfId(message.headers[HEADER.id]);
    return { headers };
  }

  override subscribePlan(request: SubscriptionRequest, connection: Connection): SubscribePlan {
    // ActiveMQ 6 writes a NUL in a Java text as it is, and gives no length.
    connection.expectNewlineAfterFrames();
    const { source, selector, prefetch } = request;
    const headers = { selector, 'activemq.prefetchSize': String(prefetch) };
    if (source.kind === 'replies') {
      // The name that other connections know it by: this connection's id and a count.
      const replyTo = `/remote-temp-queue/${connection.greeting['session']}:1`;
      return { headers: { ...headers, destination: '/temp-queue/replies' }, replyTo };
    }
    if (source.kind === 'feed') {
      const durable = { destination: pathOf(source.of), 'activemq.subscriptionName': source.of.subscription };
      return { headers: { ...headers, ...durable }, clientId: queueOfSubscription(source.of) };
    }
    if (source.kind === 'subscription' && selector !== undefined) {
      if (isVirtual(source)) {
        throw new ConfigurationError(
          `On ActiveMQ, what a selector leaves in the queue of ${source.name} would pile up and block it. ` +
            'Filter in the handler, or use a topic whose name does not start with "VirtualTopic."',
        );
      }
      // The feed has applied it.
      headers.selector = undefined;
    }
    const destination = destinationOf(source);
    if (!destination.startsWith('/queue/')) return { headers: { ...headers, destination } };
    if (request.inspecting === 'browsing') return browsingPlan({ ...headers, destination });
    if (request.inspecting) return inspectionPlan({ ...headers, destination }, connection);
    const plan = groupedApart({ ...headers, destination });
    const nudge = backlogNudge(destination, prefetch);
    return { ...plan, onArrival: (window, arrived) => (plan.onArrival?.(window, arrived), nudge(window)) };
  }

  override read({ headers, body }: Frame): Reading {
    restoreGroup(headers);
    restoreId(headers);
    if (Number(headers['content-length']) === body.length) return { body, form: 'bytes', opaque: false };
    const opaque = body.length === 0 && headers['content-type'] === undefined;
    return { body: fromJavaUtf8(body), form: 'text', opaque };
  }

  override brokerId(headers: FrameHeaders): string | undefined {
    return headers['message-id'];
  }

  /** The id of a STOMP producer's message has the session -1. */
  override isForeign(headers: FrameHeaders): boolean {
    return !/:-1:\d+:\d+$/.test(headers['message-id'] ?? '');
  }

  /** The limit is that of a Java consumer, which by default rejects an eighth delivery unseen. */
  override isWornByReturns(headers: FrameHeaders): boolean {
    return headers['redelivered'] === 'true';
  }

  override canAbandon(headers: FrameHeaders): boolean {
    return headers['persistent'] === 'true';
  }
}

function isVirtual({ name }: SubscriptionAddress): boolean {
  return name.startsWith('VirtualTopic.');
}

function destinationOf(address: Address): string {
  if (address.kind !== 'subscription') return pathOf(address);
  if (!isVirtual(address)) return `/queue/${queueOfSubscription(address)}`;
  // The broker matches one segment there.
  return `/queue/Consumer.${address.subscription.replaceAll('.', '%2E')}.${address.name}`;
}
