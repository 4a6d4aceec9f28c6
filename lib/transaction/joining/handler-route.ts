import type { QueryRunner } from 'typeorm';
import type { HandlerTransaction } from './handler-transaction.js';
import type { IsolationLevel, Route, RoutedRunner } from './routed-runner.js';

export function handlerRouteOf(runner: Partial<RoutedRunner> | undefined): HandlerRoute | undefined {
  return runner?.route instanceof HandlerRoute ? runner.route : undefined;
}

/** Leads into a handler's transaction while that is open, to the pool after its commit, and else nowhere. */
export class HandlerRoute implements Route {
  /** The runner of a transaction that leftover work began after the commit. */
  later: QueryRunner | undefined;

  constructor(
    readonly transaction: HandlerTransaction,
    private readonly fromPool: () => QueryRunner,
  ) {}

  get inTransaction(): boolean {
    return this.transaction.open || this.later !== undefined;
  }

  use<T>(action: (target: QueryRunner) => Promise<T>, sql = ''): Promise<T> {
    const { transaction } = this;
    if (!transaction.open) return this.useLater(action);
    if (transaction.dialect.endsTransaction.test(sql)) return Promise.reject(this.refusal(sql));
    transaction.nested?.note(sql);
    return transaction.statements.run(() => action(transaction.session.runner));
  }

  async begin(runner: QueryRunner, isolation: IsolationLevel): Promise<void> {
    if (this.transaction.open) return this.transaction.savepoints.begin(runner);
    await this.transaction.afterCommit();
    await (this.later ??= this.fromPool()).startTransaction(isolation);
  }

  commit(runner: QueryRunner): Promise<void> {
    if (this.transaction.open) return this.transaction.savepoints.release(runner);
    return this.endLater((target) => target.commitTransaction());
  }

  rollback(runner: QueryRunner): Promise<void> {
    if (this.transaction.open) return this.transaction.savepoints.rollBack(runner);
    return this.endLater((target) => target.rollbackTransaction());
  }

  release(runner: QueryRunner): Promise<void> {
    if (this.transaction.open && !this.transaction.nested) this.transaction.spareRunner = runner;
    return this.releaseLater();
  }

  private async releaseLater(): Promise<void> {
    const { later } = this;
    this.later = undefined;
    await later?.release();
  }

  private async useLater<T>(action: (target: QueryRunner) => Promise<T>): Promise<T> {
    await this.transaction.afterCommit();
    if (this.later) return action(this.later);
    const borrowed = this.fromPool();
    return action(borrowed).finally(() => borrowed.release());
  }

  private async endLater(end: (target: QueryRunner) => Promise<void>): Promise<void> {
    await this.useLater(end);
    if (!this.later?.isTransactionActive) await this.releaseLater();
  }

  private refusal(sql: string): Error {
    return new Error(
      `${this.transaction.unit.endpoint} ran "${sql.trim().slice(0, 40)}", which would end the container's ` +
        'transaction. Use dataSource.transaction() to nest one, or context.outsideTransaction() to leave it.',
    );
  }
}
