import type { DataSource, EntityManager, QueryRunner } from 'typeorm';
import { Connections } from '../connection/connections.js';
import { dialectOf } from '../sql/dialects.js';
import { UnitNote } from '../unit-note.js';
import { UnitOfWork } from '../unit-of-work.js';
import { GuestRoute } from './guest-route.js';
import { HandlerRoute, handlerRouteOf } from './handler-route.js';
import { HandlerTransaction } from './handler-transaction.js';
import { interceptTransactions } from './manager-transactions.js';
import { override } from './override.js';
import { type Route, type RoutedRunner, routedRunners } from './routed-runner.js';
import { type Transact, TransactionScopes } from './transaction-scopes.js';

const joinings = new WeakMap<DataSource, Joining>();

/** Makes a data source's queries join the transaction of the handler that they come from. */
export class Joining {
  readonly connections: Connections;
  readonly scopes: TransactionScopes;
  private readonly transactions = new UnitNote<HandlerTransaction>();
  private readonly createPlainRunner: DataSource['createQueryRunner'];
  private readonly createRouted: (route: Route) => RoutedRunner;
  /** Set while it is installed. */
  private restore: (() => void) | undefined;
  private users = 0;
  private uncommitted = 0;

  private constructor(readonly dataSource: DataSource) {
    this.createPlainRunner = dataSource.createQueryRunner.bind(dataSource);
    this.connections = new Connections(dialectOf(dataSource), () => this.createPlainRunner());
    this.scopes = new TransactionScopes(this.connections.single !== undefined, this.checkMayWait);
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
    this.restore ??= override(this.dataSource, 'createQueryRunner', (mode) => {
      const transaction = this.ambient();
      return transaction ? this.joinedRunner(transaction) : this.unjoinedRunner(mode);
    });
    interceptTransactions(this.dataSource.manager, Joining.transact);
  }

  /** A handler that was rolled back may still be running, and then its queries must go on being rejected. */
  uninstall(): void {
    if (--this.users > 0 || this.uncommitted > 0) return;
    this.restore?.();
    this.restore = undefined;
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
    unit.createManager = () => this.joinedRunner(transaction).manager;
    return transaction;
  }

  /** Throws where waiting for a connection would never end. */
  readonly checkMayWait = (): void => {
    const left = this.connections.single && UnitOfWork.left();
    if (left && this.transactions.get(left)?.open)
      throw new Error(
        `${left.endpoint} used the database outside its transaction, which holds SQLite's only connection. ` +
          'Use context.afterCommit(), or set transactional: false.',
      );
  };

  private static transact(
    this: void,
    manager: EntityManager,
    transact: Transact,
    call: unknown[],
  ): Promise<unknown> | undefined {
    const joining = joinings.get(manager.connection);
    if (!joining?.restore) return undefined;
    const outer = manager.queryRunner ? handlerRouteOf(manager.queryRunner)?.transaction : joining.ambient();
    return joining.scopes.run(manager, transact, call, outer);
  }

  private ambient(): HandlerTransaction | undefined {
    const transaction = this.transactions.get(UnitOfWork.current());
    return transaction?.committed ? undefined : transaction;
  }

  private joinedRunner(transaction: HandlerTransaction): QueryRunner {
    const runner =
      transaction.spareRunner ?? this.createRouted(new HandlerRoute(transaction, this.unjoinedRunner));
    transaction.spareRunner = undefined;
    // Subscribers keep notes here from one event to the next.
    runner.data = transaction.session.runner.data;
    return runner;
  }

  private readonly unjoinedRunner: DataSource['createQueryRunner'] = (mode) => {
    const { single } = this.connections;
    const runner = this.createPlainRunner(mode);
    return single ? this.createRouted(new GuestRoute(runner, single, this.checkMayWait)) : runner;
  };
}
