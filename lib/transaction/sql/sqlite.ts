import type { QueryRunner } from 'typeorm';
import { errorMessage } from '../../common/describe-error.js';
import { type Aftermath, type Dialect, executeOn, type FailureKind, type TableName } from './dialect.js';
import { statementStartingWith, TRANSACTION_CONTROL } from './statements.js';

/** By message, since sql.js gives no codes. */
const OUTAGE = /database is locked|disk is full|disk I\/O error|readonly database|connection is not open/;

export class SqliteDialect implements Dialect {
  readonly family = 'sqlite';
  readonly poolSize = 1;
  readonly now = `CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER)`;
  readonly endsTransaction = statementStartingWith(TRANSACTION_CONTROL);

  table = (name: TableName): string => name;
  tableByKey = this.table;
  deleteByKey = (name: TableName): string => `DELETE FROM ${name}`;
  id = (hex: string): string => `x'${hex}'`;
  parameter = (): string => '?';
  insertNew = (target: string, values: string): string => `INSERT OR IGNORE INTO ${target} VALUES ${values}`;
  onConflict = (assignments: string): string => `ON CONFLICT (id) DO UPDATE SET ${assignments}`;
  inserted = (column: string): string => `excluded.${column}`;

  /** IMMEDIATE, so that another process's lock is met here and not by the handler. */
  async begin(runner: QueryRunner, first: string | undefined): Promise<number> {
    await runner.query('BEGIN IMMEDIATE');
    return first ? (await executeOn(runner)(first)).affected : 0;
  }

  commit = (runner: QueryRunner): Promise<unknown> => runner.query('COMMIT');

  async rollback(runner: QueryRunner): Promise<void> {
    await runner.query('ROLLBACK').catch((error: unknown) => {
      if (!errorMessage(error).includes('no transaction is active')) throw error;
    });
  }

  /** SQL has no way to ask, but BEGIN fails inside a transaction. The caller rolls back either way. */
  aftermath = (runner: QueryRunner): Promise<Aftermath> =>
    runner.query('BEGIN').then(
      () => 'gone',
      () => 'intact',
    );

  async whileMigrating(runner: QueryRunner, action: () => Promise<void>): Promise<void> {
    await this.begin(runner, undefined);
    await action();
    await this.commit(runner);
  }

  /** Statements run synchronously, so none is ever under way. */
  cancel = (): Promise<void> => Promise.resolve();

  classify(error: unknown): FailureKind {
    const message = errorMessage(error);
    if (message.includes('constraint failed')) return 'refused';
    return OUTAGE.test(message) ? 'outage' : 'other';
  }

  /** The one connection has to last, so it is cleaned instead. */
  discard = (runner: QueryRunner): Promise<void> => this.rollback(runner);
}
