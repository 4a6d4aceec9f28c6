import type { QueryRunner } from 'typeorm';

export type Row = Record<string, unknown>;

export interface Outcome {
  readonly rows: Row[];
  readonly affected: number;
}

/** Runs one statement. Whatever comes from a user is a parameter, and every parameter is bytes. */
export type Execute = (sql: string, parameters?: Buffer[]) => Promise<Outcome>;

export type TableName = 'mdb_inbox' | 'mdb_attempts' | 'mdb_outbox' | 'mdb_migrations';

export type FailureKind =
  /** The database can't serve anyone: it is shutting down, full or read-only. */
  | 'outage'
  /** The statement came after an error that doomed its transaction. */
  | 'doomed'
  /** The database refused what the transaction did, as a deferred constraint does. */
  | 'refused'
  /** The database closed the connection over what the transaction did, and would do so again. */
  | 'expelled'
  | 'other';

export type Aftermath =
  | 'intact'
  /** It refuses every statement until it is rolled back to a savepoint. */
  | 'aborted'
  /** It is rolled back, and the next statement would commit by itself. */
  | 'gone';

/** All that differs between databases. */
export interface Dialect {
  readonly family: 'postgres' | 'mysql' | 'sqlite';
  /** How many connections the data source may open. */
  readonly poolSize: number;
  /** The database's clock, in milliseconds since the epoch. */
  readonly now: string;
  /** Matches a statement that would end the transaction it runs in. */
  readonly endsTransaction: RegExp;

  table(name: TableName): string;
  /** The table, for a statement that must lock no rows but those whose keys it names. */
  tableByKey(name: TableName): string;
  deleteByKey(name: TableName): string;
  /** The literal for an id of 32 hexadecimal digits. */
  id(hex: string): string;
  /** The placeholder for a parameter, counted from 1. */
  parameter(position: number): string;
  /** An INSERT that skips rows whose key exists, and counts the others as affected. */
  insertNew(target: string, values: string): string;
  /** What follows an INSERT to update the row whose `id` exists. */
  onConflict(assignments: string): string;
  /** In those assignments, the value that was to be inserted. */
  inserted(column: string): string;

  /** Begins a transaction and runs its first statement. Resolves to the number of rows affected. */
  begin(runner: QueryRunner, first: string | undefined): Promise<number>;
  commit(runner: QueryRunner): Promise<unknown>;
  rollback(runner: QueryRunner): Promise<unknown>;
  /** What a failed statement left of its transaction. */
  aftermath(runner: QueryRunner, error: unknown): Promise<Aftermath>;
  /** Runs `action` while no other process migrates. */
  whileMigrating(runner: QueryRunner, action: () => Promise<void>): Promise<void>;

  /** Stops the statement that runs on a driver's connection. `execute` uses another connection. */
  cancel(connection: unknown, execute: Execute): Promise<unknown>;
  /** Sees to it that nobody inherits the connection's state, whatever that is. */
  discard(runner: QueryRunner, connection: unknown): Promise<void> | void;
  classify(error: unknown): FailureKind;
}

export function executeOn(runner: QueryRunner): Execute {
  return async (sql, parameters) => {
    const { records, affected } = await runner.query(sql, parameters, true);
    return { rows: records as Row[], affected: affected ?? 0 };
  };
}

/** An id as a driver returns it, as 32 hexadecimal digits. */
export function readId(value: unknown): string {
  return typeof value === 'string' ? value.replaceAll('-', '') : readBytes(value).toString('hex');
}

export function readBytes(value: unknown): Buffer {
  const { buffer, byteOffset, byteLength } = value as Uint8Array;
  return Buffer.from(buffer, byteOffset, byteLength);
}

export function idList(dialect: Dialect, ids: readonly string[]): string {
  return ids.map((id) => dialect.id(id)).join(',');
}
