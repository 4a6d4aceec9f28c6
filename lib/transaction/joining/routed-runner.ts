import type { DataSource, EntityManager, QueryRunner } from 'typeorm';

export type IsolationLevel = Parameters<QueryRunner['startTransaction']>[0];

/** Where a query runner's statements really go. */
export interface Route {
  readonly inTransaction: boolean;
  /** Runs `action` on the runner that holds the connection. `sql` is its statement, if it has one. */
  use<T>(action: (target: QueryRunner) => Promise<T>, sql?: string): Promise<T>;
  begin(runner: QueryRunner, isolation: IsolationLevel): Promise<void>;
  commit(runner: QueryRunner): Promise<void>;
  rollback(runner: QueryRunner): Promise<void>;
  release(runner: QueryRunner): Promise<void>;
}

export type RoutedRunner = QueryRunner & { readonly route: Route };

type RunnerClass = new (driver: DataSource['driver'], mode: 'master') => object;
type Query = (sql: string, parameters?: unknown[], structured?: boolean) => Promise<unknown>;

/** Makes runners of the driver's own class, with all its schema methods, that own no connection. */
export function routedRunners(dataSource: DataSource): (route: Route) => RoutedRunner {
  const DriversRunner = dataSource.driver.createQueryRunner('master').constructor as RunnerClass;

  class Routed extends DriversRunner {
    private ownManager: EntityManager | undefined;

    constructor(readonly route: Route) {
      super(dataSource.driver, 'master');
    }

    /** Made when first read, since most runners serve one statement. */
    get manager(): EntityManager {
      return this.ownManager ?? dataSource.createEntityManager(asRunner(this));
    }

    /** A manager assigns itself to its runner. */
    set manager(manager: EntityManager) {
      this.ownManager = manager;
    }

    get isTransactionActive(): boolean {
      return this.route.inTransaction;
    }

    /** The driver's constructor assigns it. */
    set isTransactionActive(_ignored: boolean) {}

    connect(): Promise<unknown> {
      return this.route.use((target) => target.connect());
    }

    query(...call: Parameters<Query>): Promise<unknown> {
      return this.route.use((target) => (target.query as Query)(...call), call[0]);
    }

    stream(...call: Parameters<QueryRunner['stream']>): Promise<unknown> {
      return this.route.use((target) => target.stream(...call), call[0]);
    }

    startTransaction(isolation: IsolationLevel): Promise<void> {
      return this.route.begin(asRunner(this), isolation);
    }

    commitTransaction(): Promise<void> {
      return this.route.commit(asRunner(this));
    }

    rollbackTransaction(): Promise<void> {
      return this.route.rollback(asRunner(this));
    }

    release(): Promise<void> {
      return this.route.release(asRunner(this));
    }
  }

  const asRunner = (routed: Routed): RoutedRunner => routed as unknown as RoutedRunner;

  return (route) => asRunner(new Routed(route));
}
