import { randomUUID } from 'node:crypto';
import type { Brokers } from '../broker/brokers.js';
import type { Clock } from '../common/clock.js';
import { RequestTimeoutError } from '../common/errors.js';
import { formatAddress } from '../message/address.js';
import type { BodyFormat } from '../message/decode-body.js';
import { HEADER } from '../message/header-names.js';
import type { IncomingMessage, OutgoingMessage } from '../message/message.js';
import { readReply } from '../message/replies.js';
import { ReplyInbox } from './reply-inbox.js';

/** Sends requests, and settles each with its reply, its failure or its timeout. */
export class Requests {
  private readonly inboxes = new Map<string, ReplyInbox>();

  constructor(
    private readonly brokers: Brokers,
    private readonly clock: Clock,
  ) {}

  async ask(request: OutgoingMessage, timeout: number, format: BodyFormat | undefined): Promise<unknown> {
    const destination = formatAddress(request.destination);
    const inbox = this.inboxAt(request.broker);
    const correlationId = randomUUID();
    let cancelTimer: (() => void) | undefined;
    try {
      const reply = await new Promise<IncomingMessage>((answer, fail) => {
        const late = `No reply from "${destination}" within ${timeout} ms. Check that it has a consumer, or raise "timeout".`;
        cancelTimer = this.clock.after(timeout, () => fail(new RequestTimeoutError(late)));
        const send = (replyTo: string): void => {
          const asking = { 'reply-to': replyTo, 'correlation-id': correlationId, [HEADER.request]: 'true' };
          this.brokers.send({ ...request, headers: { ...request.headers, ...asking } }).catch(fail);
        };
        inbox.expect(correlationId, { send, answer, fail });
      });
      return readReply(reply, destination, format);
    } finally {
      cancelTimer?.();
      inbox.forget(correlationId);
    }
  }

  close(): void {
    this.inboxes.forEach((inbox) => inbox.close());
  }

  private inboxAt(broker: string): ReplyInbox {
    const inbox = this.inboxes.get(broker) ?? new ReplyInbox(this.brokers.get(broker));
    this.inboxes.set(broker, inbox);
    return inbox;
  }
}
