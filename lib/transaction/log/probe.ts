import type { Connections } from '../connection/connections.js';

const KEYS = [
  ['mdb_inbox', 'id'],
  ['mdb_attempts', 'id'],
  ['mdb_outbox', 'transaction_id'],
] as const;

/** Writes that change nothing, which a read-only database, a missing table or a missing grant refuses all the same. */
export async function probeTables({ dialect, execute }: Connections, unusedId: string): Promise<void> {
  for (const [name, key] of KEYS) {
    const table = dialect.table(name);
    const none = `WHERE ${key} = ${dialect.id(unusedId)}`;
    await execute(`INSERT INTO ${table} SELECT * FROM ${table} WHERE 1 = 0`);
    await execute(`UPDATE ${dialect.tableByKey(name)} SET scope = scope ${none}`);
    await execute(`${dialect.deleteByKey(name)} ${none}`);
  }
}
