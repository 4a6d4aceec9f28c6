import type { EntityManager, QueryRunner } from 'typeorm';
import { Semaphore } from '../connection/semaphore.js';
import type { HandlerTransaction } from './handler-transaction.js';
import { override } from './override.js';
import { Scope } from './scope.js';

type Transact = (...call: unknown[]) => Promise<unknown>;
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

  /** `joined` gives the handler's transaction that a call would be nested in. Returns what undoes this. */
  attach(manager: EntityManager, joined: () => HandlerTransaction | undefined): () => void {
    const transact = manager.transaction.bind(manager) as Transact;
    const scoped: Transact = (...call) => this.run(transact, call, joined());
    return override(manager, 'transaction', scoped as EntityManager['transaction']);
  }

  private async run(
    transact: Transact,
    call: unknown[],
    outer: HandlerTransaction | undefined,
  ): Promise<unknown> {
    if (!outer) this.checkMayWait();
    const savepoints = outer?.open ? outer.savepoints : undefined;
    const scope = new Scope(savepoints ?? this);
    const noting =
      (callback: Callback): Callback =>
      (manager) => {
        scope.runner = manager.queryRunner;
        return callback(manager);
      };
    const noted = call.map((given) => (typeof given === 'function' ? noting(given as Callback) : given));
    try {
      return await scope.run(() => transact(...noted), savepoints?.turns ?? this.turns);
    } catch (error) {
      if (!outer && scope.runner) this.rolledBack.add(scope.runner);
      throw error;
    }
  }
}
