import type { MigrationInterface, QueryRunner } from 'typeorm';
import type { TableName } from '../sql/dialect.js';
import { dialectOf } from '../sql/dialects.js';

const TYPES = {
  postgres: { id: 'uuid', bytes: 'bytea', keyed: '', options: '' },
  mysql: { id: 'binary(16)', bytes: 'mediumblob', keyed: '', options: 'ENGINE=InnoDB' },
  sqlite: { id: 'blob', bytes: 'blob', keyed: 'WITHOUT ROWID', options: '' },
};

/** Each step can be repeated, because MySQL commits every one of them by itself. */
export class MessageDrivenTables1700000000001 implements MigrationInterface {
  /** TypeORM orders migrations by the digits that end this name. */
  readonly name = 'MessageDrivenTables1700000000001';
  readonly version = 1;

  async up(runner: QueryRunner): Promise<void> {
    const dialect = dialectOf(runner.connection);
    const { id, bytes, keyed, options } = TYPES[dialect.family];
    const create = async (
      name: TableName,
      columns: string,
      indexed?: string,
      storage = keyed,
    ): Promise<void> => {
      const table = dialect.table(name);
      const inline = indexed && dialect.family === 'mysql' ? `, INDEX ${name}_age (${indexed})` : '';
      await runner.query(`CREATE TABLE IF NOT EXISTS ${table} (${columns}${inline}) ${storage}${options}`);
      if (indexed && !inline)
        await runner.query(`CREATE INDEX IF NOT EXISTS ${name}_age ON ${table} (${indexed})`);
    };

    await create(
      'mdb_inbox',
      `id ${id} NOT NULL PRIMARY KEY, scope ${id} NOT NULL, transaction_id ${id} NOT NULL,
       claimed_at bigint NOT NULL, redelivered smallint NOT NULL`,
      'scope, claimed_at',
    );
    await create(
      'mdb_attempts',
      `id ${id} NOT NULL PRIMARY KEY, scope ${id} NOT NULL, attempts integer NOT NULL,
       crashes integer NOT NULL, started_by ${id}, updated_at bigint NOT NULL`,
      'scope, updated_at',
    );
    await create(
      'mdb_outbox',
      `transaction_id ${id} NOT NULL, ordinal integer NOT NULL, scope ${id}, ready_at bigint, held_until bigint,
       holder ${id}, size integer, summary ${bytes}, error ${bytes}, payload ${bytes} NOT NULL,
       PRIMARY KEY (transaction_id, ordinal)`,
      'scope, ready_at, transaction_id, ordinal',
      '',
    );
    await create('mdb_migrations', 'version integer NOT NULL PRIMARY KEY, applied_at bigint NOT NULL');
    const versions = `${dialect.table('mdb_migrations')} (version, applied_at)`;
    await runner.query(dialect.insertNew(versions, `(${this.version}, ${dialect.now})`));
  }

  async down(runner: QueryRunner): Promise<void> {
    const dialect = dialectOf(runner.connection);
    for (const name of ['mdb_migrations', 'mdb_outbox', 'mdb_attempts', 'mdb_inbox'] as const)
      await runner.query(`DROP TABLE IF EXISTS ${dialect.table(name)}`);
  }
}
