import type { EntityManager } from 'typeorm';
import type { OutgoingMessage } from '../message/message.js';
import type { DeliveryLog } from './delivery-log.js';

/** Everything that a data source turns on. */
export interface Transactions {
  readonly log: DeliveryLog;

  /** Creates or checks the tables, makes queries join, and starts recovery and purging. */
  start(): Promise<void>;

  /**
   * Stores the message in the user's own transaction: `manager`'s, or the `dataSource.transaction()` that
   * the caller is in. It leaves when that commits. Returns undefined if there is no such transaction,
   * and also if it is a handler's, whose messages are in its unit of work.
   */
  enlist(message: OutgoingMessage, manager: EntityManager | undefined): Promise<void> | undefined;

  /** Stores the message, to leave at its `notBefore`. */
  schedule(message: OutgoingMessage): Promise<void>;

  /** The oldest first, up to a bound. */
  inDoubt(): Promise<InDoubtTransaction[]>;

  /** Sends all that is in doubt or due, and resolves to the number of messages confirmed. */
  recover(): Promise<number>;

  /** Answers within a bounded time, also when the database doesn't. */
  status(): Promise<TransactionsStatus>;

  /** Settles what is confirmed, stops the timers and restores the data source. */
  stop(): Promise<void>;
}

export interface TransactionSettings {
  readonly application: string;
  readonly partition: string | undefined;
  readonly retention: number;
  readonly recoveryInterval: number;
  readonly inDoubtThreshold: number;
  readonly migrate: boolean;
}

/** A commit whose outgoing messages the broker has not confirmed yet. */
export interface InDoubtTransaction {
  readonly id: string;
  /** The queue or subscription of the message that caused it. A user's own transaction has none. */
  readonly source: string | undefined;
  readonly since: Date;
  readonly messages: readonly { id: string; broker: string; destination: string }[];
  /** Why the last try to send failed. */
  readonly error: string | undefined;
}

export interface TransactionsStatus {
  /** Why the database can't be reached, if so. */
  readonly error?: string;
  readonly inDoubt: number;
  /** In doubt for longer than `inDoubtThreshold`. */
  readonly overdue: number;
  /** Messages that wait for their `delay` or their redelivery. */
  readonly scheduled: number;
}
