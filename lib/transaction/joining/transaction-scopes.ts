import type { EntityManager, QueryRunner } from 'typeorm';
import { Semaphore } from '../connection/semaphore.js';
import type { HandlerTransaction } from './handler-transaction.js';
import { Scope } from './scope.js';

export type Transact = (...call: unknown[]) => Promise<unknown>;
type Callback = (manager: EntityManager) => Promise<unknown>;

/** Lets the code in a `transaction()` callback find out which transaction it is in. */
export class TransactionScopes {
  /** The runners of the application's own transactions that failed. */
  readonly rolledBack = new WeakSet<QueryRunner>();
  private readonly turns: Semaphore | undefined;

  /** `checkMayWait` throws if the caller is the very handler that those ahead of it wait for. */
  constructor(
    singleConnection: boolean,
    private readonly checkMayWait: () => void,
  ) {
    if (singleConnection) this.turns = new Semaphore(1);
  }

  /** The application's own transactions around the caller, innermost first. */
  around(): Scope[] {
    return Scope.around(this);
  }

  /** Runs one call of `manager.transaction()`. `outer` is the handler's transaction that it is nested in. */
  async run(
    manager: EntityManager,
    transact: Transact,
    call: unknown[],
    outer: HandlerTransaction | undefined,
  ): Promise<unknown> {
    if (!outer) this.checkMayWait();
    const savepoints = outer?.open ? outer.savepoints : undefined;
    const scope = new Scope(savepoints ?? this);
    const noting =
      (callback: Callback): Callback =>
      (inner) => {
        scope.runner = inner.queryRunner;
        return callback(inner);
      };
    const noted = call.map((given) => (typeof given === 'function' ? noting(given as Callback) : given));
    try {
      return await scope.run(() => transact.apply(manager, noted), savepoints?.turns ?? this.turns);
    } catch (error) {
      // A manager's own runner goes on to other work.
      if (!outer && !manager.queryRunner && scope.runner) this.rolledBack.add(scope.runner);
      throw error;
    }
  }
}
