import type { DataSource, QueryRunner } from 'typeorm';
import {
  type Aftermath,
  type Dialect,
  type Execute,
  executeOn,
  type FailureKind,
  type TableName,
} from './dialect.js';
import { statementStartingWith, TRANSACTION_CONTROL } from './statements.js';

interface Connection {
  readonly threadId: number;
  destroy(): void;
}

interface Options {
  readonly poolSize?: number;
  readonly isolationLevel?: string;
  readonly replication?: { readonly master: { readonly poolSize?: number } };
  readonly extra?: { readonly connectionLimit?: number };
}

const IMPLICIT_COMMIT = String.raw`(?:create|drop)(?!(?:\s+or\s+replace)?\s+temporary)|alter|truncate|rename|lock|grant|revoke|flush|(?:analyze|optimize|repair|check)(?:\s+\w+)?\s+tables?`;

/** Disk full, shutting down, table full, and three kinds of read-only. */
const OUTAGES = new Set([1021, 1053, 1114, 1290, 1792, 1836]);
const PACKET_TOO_LARGE = 1153;
const IN_TRANSACTION = 1;

/** Lock names are shared by all of a server's databases, and are at most 64 characters long. */
const MIGRATION_LOCK = `LEFT(CONCAT('mdb_migrations.', DATABASE()), 64)`;

export class MysqlDialect implements Dialect {
  readonly family = 'mysql';
  readonly now = `(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)`;
  readonly endsTransaction = statementStartingWith(`${TRANSACTION_CONTROL}|${IMPLICIT_COMMIT}`);
  readonly poolSize: number;
  private readonly isolationLevel: string | undefined;

  constructor(dataSource: DataSource) {
    const { extra, replication, poolSize, isolationLevel } = dataSource.options as Options;
    this.poolSize =
      Number(extra?.connectionLimit ?? replication?.master.poolSize ?? poolSize ?? 10) || Infinity;
    this.isolationLevel = isolationLevel;
  }

  table = (name: TableName): string => name;
  /** Left to itself, InnoDB scans a small table, and waits for every row that another transaction wrote. */
  tableByKey = (name: TableName): string => `${name} FORCE INDEX (PRIMARY)`;
  deleteByKey = (name: TableName): string => `DELETE ${name} FROM ${this.tableByKey(name)}`;
  id = (hex: string): string => `x'${hex}'`;
  parameter = (): string => '?';
  insertNew = (target: string, values: string): string => `INSERT IGNORE INTO ${target} VALUES ${values}`;
  onConflict = (assignments: string): string => `ON DUPLICATE KEY UPDATE ${assignments}`;
  inserted = (column: string): string => `VALUES(${column})`;

  async begin(runner: QueryRunner, first: string | undefined): Promise<number> {
    if (this.isolationLevel) await runner.query(`SET TRANSACTION ISOLATION LEVEL ${this.isolationLevel}`);
    await runner.query('START TRANSACTION');
    return first ? (await executeOn(runner)(first)).affected : 0;
  }

  commit = (runner: QueryRunner): Promise<unknown> => runner.query('COMMIT');
  rollback = (runner: QueryRunner): Promise<unknown> => runner.query('ROLLBACK');

  /** A deadlock ends the transaction, and so can other errors, depending on the server's settings. */
  async aftermath(runner: QueryRunner): Promise<Aftermath> {
    const { serverStatus } = (await runner.query('DO 0')) as { serverStatus: number };
    return serverStatus & IN_TRANSACTION ? 'intact' : 'gone';
  }

  async whileMigrating(runner: QueryRunner, action: () => Promise<void>): Promise<void> {
    const { rows } = await executeOn(runner)(`SELECT GET_LOCK(${MIGRATION_LOCK}, 600) AS locked`);
    if (Number(rows[0]?.locked) !== 1) throw new Error('Another instance has been migrating for ten minutes');
    await action();
    await runner.query(`DO RELEASE_LOCK(${MIGRATION_LOCK})`);
  }

  cancel = (connection: unknown, execute: Execute): Promise<unknown> =>
    execute(`KILL QUERY ${(connection as Connection).threadId}`);
  discard = (_runner: QueryRunner, connection: unknown): void => (connection as Connection).destroy();

  classify(error: unknown): FailureKind {
    const { errno = 0 } = Object(error) as { errno?: number };
    if (errno === PACKET_TOO_LARGE) return 'expelled';
    return OUTAGES.has(errno) ? 'outage' : 'other';
  }
}
