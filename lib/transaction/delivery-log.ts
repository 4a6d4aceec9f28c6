import { DatabaseUnavailableError } from '../common/errors.js';
import type { OutgoingMessage } from '../message/message.js';
import type { UnitOfWork } from './unit-of-work.js';

/**
 * What the container remembers about messages: in the database, or in memory where there is none.
 * Any method rejects with `DatabaseUnavailableError` for a failure that is no message's fault.
 */
export interface DeliveryLog {
  /** Whether it outlives the process. If so, it holds outgoing messages until they are confirmed. */
  readonly durable: boolean;

  /**
   * Claims the messages, runs `work`, and commits the claims, the work's writes and `unit.outgoing`
   * together. `work` gets each message's claim in order. It closes the unit when it succeeds; the caller
   * ends the unit afterwards. If anything fails, all is rolled back and the promise rejects.
   */
  transact(
    unit: UnitOfWork,
    messages: readonly LoggedMessage[],
    work: (claims: readonly Claim[]) => Promise<void>,
  ): Promise<Commit>;

  /** Each message's history, in order. */
  recall(messages: readonly LoggedMessage[]): Promise<History[]>;

  /** Records, outside any transaction, that this process is about to run the messages. */
  recordStart(messages: readonly LoggedMessage[]): Promise<void>;

  /** Stores each message's `attempts`, and clears its unfinished starts. */
  recordFailure(messages: readonly LoggedMessage[]): Promise<void>;

  /** Drops the messages' histories, in the background. */
  forget(messages: readonly LoggedMessage[]): void;

  /** Resolves if the log can be written to. */
  probe(): Promise<void>;
}

/** A claim got no answer in time. Unless the database is out, another transaction is running the message. */
export class ClaimHeldError extends DatabaseUnavailableError {}

export interface LoggedMessage {
  /** The queue or subscription that it came from. */
  readonly source: string;
  /** Any text, of any length. Costly, so read it only when needed. */
  readonly identity: string;
  /** Its identity is a mere digest, which an equal but distinct message would share. */
  readonly anonymous: boolean;
  readonly redelivered: boolean;
  /** Failed attempts so far. */
  readonly attempts: number;
}

/**
 * `duplicate`: it is committed already, or stands earlier in the same call.
 * `ambiguous`: the same for an anonymous message, where either of the two was a redelivery.
 * Two anonymous first deliveries are both `claimed`.
 */
export type Claim = 'claimed' | 'duplicate' | 'ambiguous';

export interface History {
  readonly attempts: number;
  /** How many other processes started it and never finished. */
  readonly crashes: number;
}

export interface Commit {
  /** What to send now: the unit's messages that are due, and what a duplicate's first commit left unsent. */
  readonly outgoing: readonly OutgoingMessage[];
  /** Reports which of `outgoing` the broker confirmed. A durable log recovers the others. */
  settle(confirmed: readonly OutgoingMessage[]): void;
}
