import type { DataSource, QueryRunner } from 'typeorm';
import type { Aftermath, Dialect, FailureKind, TableName } from './dialect.js';
import { type CancellableClient, requestCancel } from './postgres-cancel.js';
import { statementStartingWith, TRANSACTION_CONTROL } from './statements.js';

interface Result {
  readonly command: string;
  readonly rowCount: number | null;
}

interface Client extends CancellableClient {
  query(sql: string, done: (error: Error | null, result: Result | Result[]) => void): void;
  end(): Promise<void>;
}

interface Options {
  readonly poolSize?: number;
  readonly isolationLevel?: string;
  readonly extra?: { readonly max?: number; readonly poolSize?: number };
}

const IN_FAILED_TRANSACTION = '25P02';

/** By SQLSTATE; the first match counts. */
const FAILURES: readonly [RegExp, FailureKind][] = [
  [/^25P02/, 'doomed'],
  [/^25P0[34]/, 'expelled'],
  [/^(08(?!P01)|53[013]|57P|58|25006)/, 'outage'],
  [/^(40|55P03|57014|42P01)/, 'other'],
  [/^/, 'refused'],
];

/** The bytes of "mdb_migr". */
const MIGRATION_LOCK = '7882533409802250098';

/**
 * A host that vanishes keeps its claims until the server notices, which by the system's default takes two hours.
 * This makes it half a minute, unless an operator has chosen a value.
 */
const NOTICE_VANISHED_HOST =
  'SELECT set_config(name, value, false) FROM pg_settings JOIN ' +
  `(VALUES ('tcp_keepalives_idle', '10'), ('tcp_keepalives_interval', '5'), ('tcp_keepalives_count', '4')) ` +
  `AS ours (name, value) USING (name) WHERE source = 'default'`;

export class PostgresDialect implements Dialect {
  readonly family = 'postgres';
  readonly now = `(date_part('epoch', statement_timestamp()) * 1000)::bigint`;
  readonly endsTransaction = statementStartingWith(TRANSACTION_CONTROL);
  readonly poolSize: number;
  private readonly start: string;
  /** The connections that have committed `NOTICE_VANISHED_HOST`. A rollback undoes it. */
  private readonly watched = new WeakSet<object>();

  constructor(private readonly dataSource: DataSource) {
    const { extra, poolSize, isolationLevel } = dataSource.options as Options;
    this.poolSize = Number(extra?.max ?? poolSize ?? extra?.poolSize) || 10;
    this.start = isolationLevel ? `START TRANSACTION ISOLATION LEVEL ${isolationLevel}` : 'START TRANSACTION';
  }

  /** Always with its schema, since a handler may change `search_path`. */
  table = (name: TableName): string => {
    const { schema } = this.dataSource.driver;
    return schema ? `"${schema.replaceAll('"', '""')}".${name}` : name;
  };
  tableByKey = this.table;
  deleteByKey = (name: TableName): string => `DELETE FROM ${this.table(name)}`;
  id = (hex: string): string => `'${hex}'`;
  parameter = (position: number): string => `$${position}`;
  insertNew = (target: string, values: string): string =>
    `INSERT INTO ${target} VALUES ${values} ON CONFLICT DO NOTHING`;
  onConflict = (assignments: string): string => `ON CONFLICT (id) DO UPDATE SET ${assignments}`;
  inserted = (column: string): string => `excluded.${column}`;

  /** Statements without parameters can share one round trip. */
  async begin(runner: QueryRunner, first: string | undefined): Promise<number> {
    const watch = !this.watched.has((await runner.connect()) as Client) && NOTICE_VANISHED_HOST;
    const results = await this.send(runner, [this.start, first, watch].filter(Boolean).join('; '));
    return (first && Array.isArray(results) && results[1]?.rowCount) || 0;
  }

  /** A doomed transaction answers COMMIT without an error: only the answer's tag tells. */
  async commit(runner: QueryRunner): Promise<void> {
    const connection = (await runner.connect()) as Client;
    const { command } = (await this.send(runner, 'COMMIT')) as Result;
    if (command !== 'COMMIT')
      throw Object.assign(new Error('COMMIT rolled back'), {
        code: IN_FAILED_TRANSACTION,
        severity: 'ERROR',
      });
    this.watched.add(connection);
  }

  rollback = (runner: QueryRunner): Promise<unknown> => this.send(runner, 'ROLLBACK');

  /** Only the server's errors have a severity. */
  aftermath = (_runner: QueryRunner, error: unknown): Promise<Aftermath> =>
    Promise.resolve('severity' in Object(error) ? 'aborted' : 'intact');

  async whileMigrating(runner: QueryRunner, action: () => Promise<void>): Promise<void> {
    await runner.query('START TRANSACTION ISOLATION LEVEL READ COMMITTED');
    await runner.query(`SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    await action();
    await runner.query('COMMIT');
  }

  cancel = (connection: unknown): Promise<void> => requestCancel(connection as Client);
  discard = (_runner: QueryRunner, connection: unknown): void => void (connection as Client).end();

  classify(error: unknown): FailureKind {
    const { code, severity } = Object(error) as { code?: string; severity?: string };
    return (severity && FAILURES.find(([pattern]) => pattern.test(code ?? ''))?.[1]) || 'other';
  }

  /** Past TypeORM, which drops command tags and the results of all but a lone statement. */
  private send(runner: QueryRunner, sql: string): Promise<Result | Result[]> {
    return new Promise((resolve, reject) => {
      if (runner.isReleased) throw new Error('The connection was lost');
      this.dataSource.logger.logQuery(sql, undefined, runner);
      const query = (client: Client): void =>
        client.query(sql, (error, result) => (error ? reject(error) : resolve(result)));
      runner.connect().then(query, reject);
    });
  }
}
