import type { QueryRunner } from 'typeorm';
import { ignore, PATIENCE } from '../connection/patience.js';
import type { Session } from '../connection/session.js';
import type { Dialect } from '../sql/dialect.js';

type TransactionEvent = `${'Before' | 'After'}Transaction${'Start' | 'Commit' | 'Rollback'}`;

export function isObserved(runner: QueryRunner): boolean {
  return runner.connection.subscribers.length > 0;
}

/** Tells the data source's subscribers, as TypeORM does for its own transactions. */
export function announce(runner: QueryRunner, event: TransactionEvent): Promise<void> {
  return runner.broadcaster.broadcast(event);
}

/** Keeps TypeORM's runner aware of a transaction that it did not begin itself. */
export function markTransaction(runner: QueryRunner, active: boolean): void {
  Object.assign(runner, { isTransactionActive: active, transactionDepth: active ? 1 : 0 });
}

/** Rolls back and gives the connection up. Resolves to the reason if the connection turned out to be lost. */
export async function rollBack(session: Session, dialect: Dialect): Promise<{ lost: unknown } | undefined> {
  const { runner } = session;
  let failure: { lost: unknown } | undefined;
  let clean = false;
  if (!session.busy) {
    await announce(runner, 'BeforeTransactionRollback').catch(ignore);
    await session.own(dialect.rollback(runner), PATIENCE.rollback).then(
      () => (clean = true),
      (error: unknown) => (failure = { lost: session.connectionError ?? error }),
    );
  }
  markTransaction(runner, false);
  await announce(runner, 'AfterTransactionRollback').catch(ignore);
  await (clean ? session.release().catch(ignore) : session.discard());
  return failure;
}
