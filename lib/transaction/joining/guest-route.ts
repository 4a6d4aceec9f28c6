import type { QueryRunner } from 'typeorm';
import type { SingleConnection } from '../connection/single-connection.js';
import type { IsolationLevel, Route } from './routed-runner.js';

/** Leads the rest of the application to SQLite's one connection, whenever no handler has it. */
export class GuestRoute implements Route {
  private depth = 0;

  /** `checkMayWait` throws if the caller is the very handler that it would wait for. */
  constructor(
    private readonly shared: QueryRunner,
    private readonly single: SingleConnection,
    private readonly checkMayWait: () => void,
  ) {}

  get inTransaction(): boolean {
    return !this.single.held && this.shared.isTransactionActive;
  }

  async use<T>(action: (target: QueryRunner) => Promise<T>): Promise<T> {
    this.checkMayWait();
    return this.single.visit(() => action(this.shared));
  }

  async begin(_runner: QueryRunner, isolation: IsolationLevel): Promise<void> {
    await this.use((target) => target.startTransaction(isolation));
    this.depth++;
  }

  async commit(): Promise<void> {
    await this.use((target) => target.commitTransaction());
    this.depth--;
  }

  /** TypeORM also rolls back what it failed to begin, which would hit someone else's transaction. */
  async rollback(): Promise<void> {
    if (this.depth === 0) throw new Error('This query runner has begun no transaction.');
    await this.use((target) => target.rollbackTransaction());
    this.depth--;
  }

  /** Releasing makes sql.js save, which our own release does as well. */
  release(): Promise<void> {
    return this.single.held ? Promise.resolve() : this.single.visit(() => this.shared.release());
  }
}
