import type { DataSource, EntityManager, QueryRunner } from 'typeorm';
import { Connections } from '../connection/connections.js';
import { Semaphore } from '../connection/semaphore.js';
import { dialectOf } from '../sql/dialects.js';
import { UnitOfWork } from '../unit-of-work.js';
import { GuestRoute } from './guest-route.js';
import { HandlerRoute } from './handler-route.js';
import { HandlerTransaction } from './handler-transaction.js';
import { override } from './override.js';
import { type Route, type RoutedRunner, routedRunners } from './routed-runner.js';
import { Scope } from './scope.js';

type Transact = (...call: unknown[]) => Promise<unknown>;
type Callback = (manager: EntityManager) => Promise<unknown>;

const joinings = new WeakMap<DataSource, Joining>();

/** Makes a data source's queries join the transaction of the handler that they come from. */
export class Joining {
  readonly connections: Connections;
  /** The runners of the application's own `transaction()` calls that failed. */
  readonly rolledBack = new WeakSet<QueryRunner>();
  private readonly transactions = new WeakMap<UnitOfWork, HandlerTransaction>();
  private readonly createPlainRunner: DataSource['createQueryRunner'];
  private readonly createRouted: (route: Route) => RoutedRunner;
  private readonly ownTurns = new Semaphore(1);
  private restorers: (() => void)[] = [];
  private users = 0;
  private uncommitted = 0;

  private constructor(readonly dataSource: DataSource) {
    this.createPlainRunner = dataSource.createQueryRunner.bind(dataSource);
    this.connections = new Connections(dialectOf(dataSource), () => this.createPlainRunner());
    this.createRouted = routedRunners(dataSource);
  }

  /** Applications that share a data source share its connections too. */
  static of(dataSource: DataSource): Joining {
    const joining = joinings.get(dataSource) ?? new Joining(dataSource);
    joinings.set(dataSource, joining);
    return joining;
  }

  install(): void {
    this.users++;
    if (this.restorers.length > 0) return;
    const { dataSource } = this;
    this.restorers = [
      override(dataSource, 'createQueryRunner', (mode) => {
        const transaction = this.ambient();
        return transaction ? this.joinedRunner(transaction) : this.unjoinedRunner(mode);
      }),
      this.scopeTransactions(dataSource.manager, () => this.ambient()),
    ];
  }

  /** A handler that was rolled back may still be running, and then its queries must go on being rejected. */
  uninstall(): void {
    if (--this.users > 0 || this.uncommitted > 0) return;
    for (const restore of this.restorers.splice(0)) restore();
  }

  /** Takes a connection for the unit. The caller commits or aborts the transaction. */
  async open(unit: UnitOfWork): Promise<HandlerTransaction> {
    const session = await this.connections.forTransaction();
    const transaction = new HandlerTransaction(
      unit,
      session,
      this.connections.dialect,
      () => this.uncommitted--,
    );
    this.uncommitted++;
    this.transactions.set(unit, transaction);
    unit.manager = this.joinedRunner(transaction).manager;
    return transaction;
  }

  /** Throws where waiting for a connection would never end. */
  readonly checkMayWait = (): void => {
    const left = this.connections.turnstile && UnitOfWork.left();
    if (left && this.transactions.get(left)?.open)
      throw new Error(
        `${left.endpoint} used the database outside its transaction, which holds SQLite's only connection. ` +
          'Use context.afterCommit(), or set transactional: false.',
      );
  };

  private ambient(): HandlerTransaction | undefined {
    const unit = UnitOfWork.current();
    const transaction = unit && this.transactions.get(unit);
    return transaction?.committed ? undefined : transaction;
  }

  private joinedRunner(transaction: HandlerTransaction): QueryRunner {
    const runner = this.createRouted(new HandlerRoute(transaction, this.unjoinedRunner));
    // Subscribers keep notes here from one event to the next.
    runner.data = transaction.session.runner.data;
    this.scopeTransactions(runner.manager, () => transaction);
    return runner;
  }

  private readonly unjoinedRunner: DataSource['createQueryRunner'] = (mode) => {
    const { turnstile } = this.connections;
    const runner = this.createPlainRunner(mode);
    return turnstile ? this.createRouted(new GuestRoute(runner, turnstile, this.checkMayWait)) : runner;
  };

  /** Lets the code in a `transaction()` callback find out which transaction it is in. */
  private scopeTransactions(
    manager: EntityManager,
    joined: () => HandlerTransaction | undefined,
  ): () => void {
    const transact = manager.transaction.bind(manager) as Transact;
    const scoped: Transact = (...call) => {
      const transaction = joined();
      const savepoints = transaction?.open ? transaction.savepoints : undefined;
      const scope = new Scope(savepoints ?? this);
      const noting =
        (callback: Callback): Callback =>
        (inner) => {
          scope.runner = inner.queryRunner;
          return callback(inner);
        };
      const noted = call.map((argument) =>
        typeof argument === 'function' ? noting(argument as Callback) : argument,
      );
      const turns = savepoints?.turns ?? (this.connections.turnstile && this.ownTurns);
      return scope
        .run(() => transact(...noted), turns)
        .catch((error: unknown) => {
          if (!transaction && scope.runner) this.rolledBack.add(scope.runner);
          throw error;
        });
    };
    return override(manager, 'transaction', scoped as EntityManager['transaction']);
  }
}
