import type { OutgoingMessage } from '../../message/message.js';
import type { Commit } from '../delivery-log.js';
import { chunks } from '../sql/chunks.js';
import type { Execute } from '../sql/dialect.js';
import type { InFlight } from './in-flight.js';
import { type Outbox, PAGE } from './outbox.js';
import type { Relay } from './relay.js';
import type { StoredMessage } from './stored-message.js';

export interface Dispatch {
  readonly outbox: Outbox;
  readonly inFlight: InFlight;
  readonly relay: Relay;
}

/** The messages that one commit gives the container to send, until it says which were confirmed. */
export class Handover implements Commit {
  outgoing: OutgoingMessage[] = [];
  private taken: StoredMessage[] = [];
  private nextDue = Infinity;

  constructor(private readonly dispatch: Dispatch) {}

  /** Takes a page of what earlier transactions left unsent. Recovery sends any more. */
  async adopt(execute: Execute, earlier: readonly string[]): Promise<void> {
    const { outbox } = this.dispatch;
    const entries = await outbox.list(execute, {
      eager: true,
      transactions: earlier.slice(0, PAGE.messages),
    });
    const [page] = chunks(entries, PAGE.messages, PAGE.bytes, ({ size }) => size);
    if (page) this.take(await outbox.load(execute, page));
  }

  async store(
    execute: Execute,
    transactionId: string,
    source: string | undefined,
    messages: readonly OutgoingMessage[],
  ): Promise<void> {
    const due: StoredMessage[] = [];
    for (const stored of await this.dispatch.outbox.writer(transactionId).write(execute, messages, source)) {
      const { notBefore } = stored.message;
      if (notBefore === undefined) due.push(stored);
      else this.nextDue = Math.min(this.nextDue, notBefore);
    }
    this.take(due);
  }

  committed(): Commit {
    this.outgoing = this.taken.map(({ message }) => message);
    this.dispatch.relay.expect(this.nextDue);
    return this;
  }

  abandon(): void {
    this.dispatch.inFlight.drop(this.taken.splice(0));
  }

  settle(confirmed: readonly OutgoingMessage[]): void {
    if (this.taken.length === 0) return;
    const { inFlight, relay } = this.dispatch;
    const sent = new Set(confirmed);
    const unsent = this.taken.filter(({ message }) => !sent.has(message));
    inFlight.confirm(this.taken.splice(0).filter(({ message }) => sent.has(message)));
    inFlight.drop(unsent);
    relay.retry(unsent);
  }

  private take(messages: readonly StoredMessage[]): void {
    this.taken = this.taken.concat(this.dispatch.inFlight.take(messages));
  }
}
