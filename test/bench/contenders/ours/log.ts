import type { DataSource } from 'typeorm';
import { Keys } from '../../../../dist/esm/transaction/keys.js';

let filled = false;

/** Empties the log for each round, or on PostgreSQL fills it once with the records of the last day. */
export async function resetLog(dataSource: DataSource, application: string, settled?: number): Promise<void> {
  if (!settled) {
    const runner = dataSource.createQueryRunner();
    return runner.clearTable('mdb_inbox').finally(() => runner.release());
  }
  if (filled) return;
  filled = true;
  const { scope } = new Keys({ application } as never);
  // The keys cover the whole range as digests do, but come in order, which makes the indexes quick to build.
  await dataSource.query(
    `INSERT INTO mdb_inbox (id, scope, transaction_id, claimed_at, redelivered)
     SELECT id, $1, id, $2::bigint + n * 86400000 / $3::bigint, 0
     FROM generate_series(0, $3::bigint - 1) n,
       LATERAL (SELECT rpad(lpad(to_hex(n * 4294967296 / $3::bigint), 8, '0'), 32, 'a')::uuid AS id) key`,
    [scope, Date.now() - 86_400_000, settled],
  );
  await dataSource.query('VACUUM ANALYZE mdb_inbox');
  await dataSource.query('CHECKPOINT');
}
