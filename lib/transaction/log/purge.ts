import type { Connections } from '../connection/connections.js';
import { idList, readId } from '../sql/dialect.js';

const STEP = 1000;

/** Deletes the records that have outlived `retention`, in short steps along the index of their age. */
export class Purge {
  constructor(
    private readonly connections: Connections,
    private readonly scope: string,
    private readonly retention: number,
    private readonly stopped: () => boolean,
  ) {}

  async run(): Promise<void> {
    const { dialect } = this.connections;
    const inDoubt =
      `SELECT 1 FROM ${dialect.table('mdb_outbox')} o ` +
      `WHERE o.transaction_id = t.transaction_id AND o.ready_at <= ${dialect.now} LIMIT 1`;
    await this.purge('mdb_inbox', 'claimed_at', `AND (${inDoubt}) IS NULL`);
    await this.purge('mdb_attempts', 'updated_at', '');
  }

  /** Reading the keys first keeps the DELETE from locking anything else. */
  private async purge(table: 'mdb_inbox' | 'mdb_attempts', time: string, condition: string): Promise<void> {
    const { dialect, execute } = this.connections;
    const expired = `${time} < ${dialect.now} - ${Math.min(Math.ceil(this.retention), Number.MAX_SAFE_INTEGER)}`;
    for (let from = 0; !this.stopped();) {
      const { rows } = await execute(
        `SELECT id, ${time} FROM ${dialect.table(table)} t WHERE scope = ${dialect.id(this.scope)} ` +
          `AND ${time} >= ${from} AND ${expired} ${condition} ORDER BY ${time} LIMIT ${STEP}`,
      );
      if (rows.length === 0) return;
      const ids = rows.map((row) => readId(row.id));
      await execute(`${dialect.deleteByKey(table)} WHERE id IN (${idList(dialect, ids)}) AND ${expired}`);
      if (rows.length < STEP) return;
      from = Number(rows.at(-1)?.[time]);
    }
  }
}
