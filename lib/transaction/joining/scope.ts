import { AsyncLocalStorage } from 'node:async_hooks';
import type { QueryRunner } from 'typeorm';
import { Semaphore } from '../connection/semaphore.js';
import { UnitOfWork } from '../unit-of-work.js';

const ambient = new AsyncLocalStorage<Scope>();

/** One call of `transaction(callback)`, as seen from the code that the callback runs. */
export class Scope {
  /** Known once the transaction has begun. */
  runner: QueryRunner | undefined;
  outcome: 'committed' | 'rolled-back' | undefined;
  /** On one connection, the transactions directly inside this one must take turns. */
  readonly turns = new Semaphore(1);
  private readonly unit = UnitOfWork.current();
  private readonly parent = ambient.getStore();

  /** `owner` stands for the data source, or for the handler's transaction that this one is nested in. */
  constructor(private readonly owner: object) {}

  /** The owner's scopes around the caller, innermost first. A handler inherits none from what woke it. */
  static around(owner: object): Scope[] {
    const unit = UnitOfWork.current();
    const scopes: Scope[] = [];
    for (let scope = ambient.getStore(); scope; scope = scope.parent)
      if (scope.owner === owner && scope.unit === unit) scopes.push(scope);
    return scopes;
  }

  /** Runs a transaction in this scope. On a shared connection, `outermost` orders those with no parent. */
  async run<T>(transaction: () => Promise<T>, outermost: Semaphore | undefined): Promise<T> {
    const turns = outermost && (Scope.around(this.owner).find((scope) => !scope.outcome)?.turns ?? outermost);
    const wait = turns?.acquire();
    if (wait) await wait;
    try {
      const result = await ambient.run(this, transaction);
      this.outcome = 'committed';
      return result;
    } finally {
      this.outcome ??= 'rolled-back';
      turns?.release();
    }
  }
}
