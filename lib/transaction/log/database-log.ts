import { LRUCache } from 'lru-cache';
import type { Claim, Commit, DeliveryLog, History, LoggedMessage } from '../delivery-log.js';
import type { Joining } from '../joining/joining.js';
import type { Keys } from '../keys.js';
import { type Dispatch, Handover } from '../outbox/handover.js';
import type { UnitOfWork } from '../unit-of-work.js';
import { Attempts } from './attempts.js';
import { DatabaseClock } from './database-clock.js';
import { type Claimant, Inbox } from './inbox.js';
import { probeTables } from './probe.js';

/** The log in the user's database, where a record commits together with the handler's writes. */
export class DatabaseLog implements DeliveryLog {
  readonly durable = true;
  readonly clock: DatabaseClock;
  private readonly inbox: Inbox;
  private readonly attempts: Attempts;
  /** Anonymous messages whose COMMIT may have gone through. Trying one again is a redelivery. */
  private readonly unanswered = new LRUCache<string, true>({ maxSize: 100_000, sizeCalculation: () => 1 });

  constructor(
    private readonly joining: Joining,
    private readonly keys: Keys,
    private readonly dispatch: Dispatch,
    private readonly onLateError: (error: unknown) => void,
  ) {
    this.clock = new DatabaseClock(joining.connections);
    this.inbox = new Inbox(joining.connections.dialect, keys.scope, this.clock);
    this.attempts = new Attempts(joining.connections, keys);
  }

  async transact(
    unit: UnitOfWork,
    messages: readonly LoggedMessage[],
    work: (claims: readonly Claim[]) => Promise<void>,
  ): Promise<Commit> {
    const claimants = messages.map((message) => this.claimant(message));
    const transaction = await this.joining.open(unit);
    const { execute } = transaction.session;
    const id = this.keys.next();
    const handover = new Handover(this.dispatch);
    try {
      const { claims, earlier } = await this.inbox.claim(transaction, id, claimants);
      if (earlier.length > 0) await transaction.ours(handover.adopt(execute, earlier));
      await transaction.work(() => work(claims));
      if (unit.outgoing.length > 0)
        await transaction.ours(handover.store(execute, id, messages[0]?.source, unit.outgoing));
      await transaction.commit(this.onLateError);
    } catch (error) {
      if (transaction.mayHaveCommitted)
        for (const { key, anonymous } of claimants) if (anonymous) this.unanswered.set(key, true);
      handover.abandon();
      throw await transaction.abort(error);
    }
    if (this.unanswered.size > 0) for (const { key } of claimants) this.unanswered.delete(key);
    return handover.committed();
  }

  recall(messages: readonly LoggedMessage[]): Promise<History[]> {
    return this.attempts.recall(messages);
  }

  recordStart(messages: readonly LoggedMessage[]): Promise<void> {
    return this.attempts.recordStart(messages);
  }

  recordFailure(messages: readonly LoggedMessage[]): Promise<void> {
    return this.attempts.recordFailure(messages);
  }

  forget(messages: readonly LoggedMessage[]): void {
    this.attempts.forget(messages);
  }

  probe(): Promise<void> {
    return probeTables(this.joining.connections, this.keys.instance);
  }

  close(): Promise<void> {
    return this.attempts.close();
  }

  private claimant(message: LoggedMessage): Claimant {
    const key = this.keys.of(message);
    const { anonymous, redelivered } = message;
    return { key, anonymous, redelivered: redelivered || (anonymous && this.unanswered.has(key)) };
  }
}
