import type { QueryRunner } from 'typeorm';
import { Semaphore } from '../connection/semaphore.js';
import { READ_ONLY } from '../sql/statements.js';
import type { UnitOfWork } from '../unit-of-work.js';
import { announce } from './boundaries.js';
import type { HandlerStatements } from './handler-statements.js';
import { Scope } from './scope.js';
import { TaggedList } from './tagged-list.js';

interface Savepoint {
  readonly name: string;
  readonly runner: QueryRunner;
  /** None if it was begun by `startTransaction()`: then all that happens until its end belongs to it. */
  readonly scope: Scope | undefined;
  /** Code that runs beside it has written since it began. */
  crossed: boolean;
}

/** The transactions that a handler nests in the container's. */
export class Savepoints {
  readonly turns = new Semaphore(1);
  private readonly stack: Savepoint[] = [];
  private readonly lists: TaggedList<Savepoint>[];
  private count = 0;

  constructor(
    private readonly unit: UnitOfWork,
    private readonly statements: HandlerStatements,
    private readonly connection: QueryRunner,
  ) {
    this.lists = [unit.outgoing, unit.afterCommit].map(
      (list) => new TaggedList(list, () => this.aroundCaller()),
    );
  }

  async begin(runner: QueryRunner): Promise<void> {
    const scope = Scope.around(this).find((around) => !around.runner);
    if (scope) scope.runner = runner;
    await announce(runner, 'BeforeTransactionStart');
    const name = `mdb_${++this.count}`;
    const savepoint = { name, runner, scope, crossed: false };
    this.stack.push(savepoint);
    await this.execute(`SAVEPOINT ${name}`).catch((error: unknown) => {
      this.stack.splice(this.stack.indexOf(savepoint), 1);
      throw error;
    });
    await announce(runner, 'AfterTransactionStart');
  }

  async release(runner: QueryRunner): Promise<void> {
    const { name } = this.innermost(runner);
    await announce(runner, 'BeforeTransactionCommit');
    await this.execute(`RELEASE SAVEPOINT ${name}`);
    this.stack.pop();
    await announce(runner, 'AfterTransactionCommit');
  }

  async rollBack(runner: QueryRunner): Promise<void> {
    const savepoint = this.innermost(runner);
    await announce(runner, 'BeforeTransactionRollback');
    if (savepoint.crossed)
      this.doom('rolled back a nested transaction while other code of its own was writing');
    this.stack.pop();
    for (const list of this.lists) list.remove(savepoint);
    await this.execute(`ROLLBACK TO SAVEPOINT ${savepoint.name}`).catch((error: unknown) => {
      throw this.statements.doom(this.statements.doomedBy(error));
    });
    await announce(runner, 'AfterTransactionRollback');
  }

  /** Notes a statement, since a savepoint that it doesn't belong to would undo it all the same. */
  note(sql: string): void {
    if (this.stack.length === 0 || READ_ONLY.test(sql)) return;
    const own = this.aroundCaller();
    for (const savepoint of this.stack) savepoint.crossed ||= !own.includes(savepoint);
  }

  checkAllEnded(): void {
    if (this.stack.length > 0) this.doom('returned while a nested transaction was open');
  }

  private aroundCaller(): Savepoint[] {
    const scopes = Scope.around(this);
    return this.stack.filter(({ scope }) => !scope || scopes.includes(scope));
  }

  private innermost(runner: QueryRunner): Savepoint {
    const savepoint = this.stack.at(-1);
    if (savepoint?.runner === runner) return savepoint;
    if (this.stack.some((outer) => outer.runner === runner)) this.doom('overlapped two nested transactions');
    throw new Error(
      `${this.unit.endpoint} can't end the container's transaction. Return to commit, or throw.`,
    );
  }

  private execute(sql: string): Promise<unknown> {
    return this.statements.run(() => this.connection.query(sql));
  }

  private doom(deed: string): never {
    const fix = 'They share one connection, so await each nested transaction by itself.';
    throw this.statements.doom(new Error(`${this.unit.endpoint} ${deed}. ${fix}`));
  }
}
