import { LRUCache } from 'lru-cache';
import { hash } from 'node:crypto';
import type { Claim, Commit, DeliveryLog, History, LoggedMessage } from './delivery-log.js';
import type { UnitOfWork } from './unit-of-work.js';

/** Above any prefetch window, which bounds how many messages can be failing at once. */
const REMEMBERED_MESSAGES = 100_000;

const settleNothing = (): void => {};

/** The log of an endpoint with no records in a database: it remembers attempts, and finds no duplicates. */
export class MemoryLog implements DeliveryLog {
  readonly durable: boolean;
  private readonly attempts = new LRUCache<string, number>({
    maxSize: REMEMBERED_MESSAGES,
    sizeCalculation: () => 1,
  });

  /** `database` still gives each handler a transaction and an outbox, as a broadcast endpoint needs. */
  constructor(private readonly database?: DeliveryLog) {
    this.durable = database !== undefined;
  }

  transact(
    unit: UnitOfWork,
    messages: readonly LoggedMessage[],
    work: (claims: readonly Claim[]) => Promise<void>,
  ): Promise<Commit> {
    const claims = messages.map((): Claim => 'claimed');
    if (this.database) return this.database.transact(unit, [], () => work(claims));
    return work(claims).then(() => ({ outgoing: unit.outgoing, settle: settleNothing }));
  }

  recall(messages: readonly LoggedMessage[]): Promise<History[]> {
    const recalled = (message: LoggedMessage): number | undefined =>
      this.attempts.size > 0 ? this.attempts.get(keyOf(message)) : 0;
    return Promise.resolve(messages.map((message) => ({ attempts: recalled(message) ?? 0, crashes: 0 })));
  }

  recordStart(): Promise<void> {
    return Promise.resolve();
  }

  recordFailure(messages: readonly LoggedMessage[]): Promise<void> {
    for (const message of messages) this.attempts.set(keyOf(message), message.attempts);
    return Promise.resolve();
  }

  forget(messages: readonly LoggedMessage[]): void {
    if (this.attempts.size > 0) for (const message of messages) this.attempts.delete(keyOf(message));
  }

  probe(): Promise<void> {
    return this.database?.probe() ?? Promise.resolve();
  }
}

function keyOf({ identity }: LoggedMessage): string {
  return hash('sha256', identity, 'base64');
}
