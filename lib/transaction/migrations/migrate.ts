import type { QueryRunner } from 'typeorm';
import { errorMessage } from '../../common/describe-error.js';
import { ConfigurationError } from '../../common/errors.js';
import type { Connections } from '../connection/connections.js';
import { type Dialect, executeOn } from '../sql/dialect.js';
import { messageDrivenMigrations, type VersionedMigration } from './index.js';

const RUN_THEM =
  'Add messageDrivenMigrations from nestjs-message-driven to the migrations of your data source ' +
  'and run "typeorm migration:run"';

/** Brings the tables up to date if `allowed`, and resolves to whether this instance changed them. */
export function migrate(connections: Connections, allowed: boolean): Promise<boolean> {
  const { dialect } = connections;
  return connections.briefly(async (session) => {
    const { runner } = session;
    // Looked at without the lock, so that an ordinary start needs no right to change the schema.
    if ((await session.own(pending(runner, dialect))).length === 0) return false;
    if (!allowed)
      throw new ConfigurationError(
        'The tables of nestjs-message-driven are missing or out of date, and transactions.migrate is false. ' +
          `${RUN_THEM}, or set transactions.migrate to true.`,
      );
    let changed = false;
    await dialect.whileMigrating(runner, async () => {
      for (const migration of await pending(runner, dialect)) {
        await migration.up(runner).catch(explain);
        changed = true;
      }
    });
    return changed;
  });
}

async function pending(runner: QueryRunner, dialect: Dialect): Promise<VersionedMigration[]> {
  const sql = `SELECT version FROM ${dialect.table('mdb_migrations')}`;
  const { rows } = (await runner.hasTable('mdb_migrations')) ? await executeOn(runner)(sql) : { rows: [] };
  const applied = rows.map((row) => Number(row.version));
  return messageDrivenMigrations
    .map((Migration) => new Migration())
    .filter(({ version }) => !applied.includes(version));
}

function explain(cause: unknown): never {
  throw new ConfigurationError(
    `The tables of nestjs-message-driven could not be created: ${errorMessage(cause)}. ` +
      `${RUN_THEM} as a user who may create tables.`,
    { cause },
  );
}
