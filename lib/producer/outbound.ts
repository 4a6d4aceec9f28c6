import type { EntityManager } from 'typeorm';
import type { Brokers } from '../broker/brokers.js';
import { refusal } from '../broker/check-message.js';
import { RolledBackError } from '../common/errors.js';
import { LIMITS } from '../common/limits.js';
import type { Sender } from '../container/endpoint-scope.js';
import { formatAddress } from '../message/address.js';
import type { IncomingMessage, OutgoingMessage } from '../message/message.js';
import type { Transactions } from '../transaction/transactions.js';
import { UnitOfWork } from '../transaction/unit-of-work.js';

/** Decides when a message leaves: with a transaction, with a handler's success, after its delay, or now. */
export class Outbound implements Sender {
  constructor(
    private readonly brokers: Brokers,
    private readonly application: { readonly transactions: Transactions | undefined },
  ) {}

  /** The unit of the handler that the caller is in, unless that is another application's. */
  private currentUnit(): UnitOfWork | undefined {
    const unit = UnitOfWork.current();
    return unit?.owner === this ? unit : undefined;
  }

  /** The message whose handler the caller is in, also if it has stepped out of the transaction. */
  handling(): IncomingMessage | undefined {
    const unit = UnitOfWork.enclosing();
    return unit?.owner === this ? unit.handling : undefined;
  }

  check(message: OutgoingMessage): void {
    const heldByLog = message.notBefore !== undefined && this.application.transactions;
    this.brokers.get(message.broker).check(heldByLog ? { ...message, notBefore: undefined } : message);
  }

  send(message: OutgoingMessage): Promise<void> {
    const { transactions } = this.application;
    return transactions && message.notBefore !== undefined
      ? transactions.schedule(message)
      : this.brokers.send(message);
  }

  /** Returns nothing if the message has joined a handler's, which takes no time. */
  submit(message: OutgoingMessage, manager: EntityManager | undefined): Promise<void> | undefined {
    const { transactions } = this.application;
    if (manager && !transactions) {
      throw refusal(
        message,
        'it has a manager, but no log to wait in. Give MessageDrivenModule a dataSource',
      );
    }
    const enlisted = transactions?.enlist(message, manager);
    if (enlisted) return enlisted;

    const unit = this.currentUnit();
    if (unit?.state !== 'open') return this.sendAfter(unit, message);
    const { sendsPerMessage: sends, sendBytesPerMessage: bytes } = LIMITS;
    if (unit.outgoing.length >= sends || unit.outgoingBytes + message.body.length > bytes) {
      const cause = `endpoint "${unit.endpoint}" is past ${sends} sends or ${bytes} bytes at once`;
      throw refusal(message, `${cause}. Split the work`);
    }
    unit.outgoingBytes += message.body.length;
    return void unit.outgoing.push(message);
  }

  /** Work that a handler left running shares the handler's fate. */
  private sendAfter(unit: UnitOfWork | undefined, message: OutgoingMessage): Promise<void> {
    if (unit?.state === 'closed') return unit.whenEnded().then(() => this.sendAfter(unit, message));
    if (unit?.state === 'rolled-back') {
      throw new RolledBackError(
        `Endpoint "${unit.endpoint}" sent to "${formatAddress(message.destination)}" after its work was rolled back. ` +
          'Await every send, and stop when context.signal aborts.',
      );
    }
    return UnitOfWork.outside(() => this.send(message));
  }
}
