import { PATIENCE } from '../connection/patience.js';
import type { Claim, LoggedMessage } from '../delivery-log.js';
import type { HandlerTransaction } from '../joining/handler-transaction.js';
import { chunks } from '../sql/chunks.js';
import { type Dialect, type Execute, idList, readId } from '../sql/dialect.js';
import type { DatabaseClock } from './database-clock.js';

/** Keeps a statement near one megabyte, which every server accepts. */
const ROWS = 10_000;

/** Equal anonymous messages share a record. It is renewed this rarely, since that makes them take turns. */
const RENEW_AFTER = 60_000;

export interface Claimant extends Pick<LoggedMessage, 'anonymous' | 'redelivered'> {
  readonly key: string;
}

export interface Claims {
  readonly claims: Claim[];
  /** The transactions that committed the duplicates. */
  readonly earlier: string[];
}

interface InboxRecord {
  readonly transactionId: string;
  readonly redelivered: boolean;
  readonly age: number;
}

/** The table of messages that are applied. Inserting a record is what claims a message. */
export class Inbox {
  constructor(
    private readonly dialect: Dialect,
    private readonly scope: string,
    private readonly clock: DatabaseClock,
  ) {}

  /** Begins the transaction with the claims. */
  async claim(transaction: HandlerTransaction, id: string, claimants: readonly Claimant[]): Promise<Claims> {
    const execute: Execute = (sql) => transaction.ours(transaction.session.execute(sql));
    const firsts = new Map<string, Claimant>();
    for (const claimant of claimants) if (!firsts.has(claimant.key)) firsts.set(claimant.key, claimant);
    // All instances lock in one order, so that overlapping batches wait and don't deadlock.
    const sorted = [...firsts.values()].sort((a, b) => (a.key < b.key ? -1 : 1));

    const [first, ...more] = [...chunks(sorted, ROWS)].map((chunk) => this.insert(id, chunk));
    let inserted = await transaction.begin(first, PATIENCE.claim + sorted.length);
    for (const sql of more) inserted += (await execute(sql)).affected;
    if (inserted === claimants.length) return { claims: claimants.map(() => 'claimed'), earlier: [] };

    const records = await transaction.ours(this.read(execute, [...firsts.keys()]));
    const earlier = new Set<string>();
    const aging = new Set<string>();
    const claims = claimants.map((claimant): Claim => {
      const record = records.get(claimant.key) as InboxRecord;
      if (record.transactionId === id && firsts.get(claimant.key) === claimant) return 'claimed';
      if (claimant.anonymous && !claimant.redelivered && !record.redelivered) {
        if (record.age > RENEW_AFTER) aging.add(claimant.key);
        return 'claimed';
      }
      if (record.transactionId !== id) earlier.add(record.transactionId);
      return claimant.anonymous ? 'ambiguous' : 'duplicate';
    });
    for (const keys of chunks([...aging], ROWS)) await execute(this.renew(keys));
    return { claims, earlier: [...earlier] };
  }

  private insert(transactionId: string, claimants: readonly Claimant[]): string {
    const { dialect } = this;
    const shared = `${dialect.id(this.scope)},${dialect.id(transactionId)},${this.clock.now()}`;
    const rows = claimants.map(
      ({ key, redelivered }) => `(${dialect.id(key)},${shared},${Number(redelivered)})`,
    );
    return dialect.insertNew(
      `${dialect.table('mdb_inbox')} (id,scope,transaction_id,claimed_at,redelivered)`,
      rows.join(','),
    );
  }

  private async read(execute: Execute, keys: readonly string[]): Promise<Map<string, InboxRecord>> {
    const { dialect } = this;
    const records = new Map<string, InboxRecord>();
    for (const chunk of chunks(keys, ROWS)) {
      const { rows } = await execute(
        `SELECT id, transaction_id, redelivered, ${dialect.now} - claimed_at AS age ` +
          `FROM ${dialect.table('mdb_inbox')} WHERE id IN (${idList(dialect, chunk)})`,
      );
      for (const row of rows)
        records.set(readId(row.id), {
          transactionId: readId(row.transaction_id),
          redelivered: Number(row.redelivered) === 1,
          age: Number(row.age),
        });
    }
    if (records.size < keys.length) throw new Error('A record was purged while it was being claimed');
    return records;
  }

  private renew(keys: readonly string[]): string {
    const { dialect } = this;
    return `UPDATE ${dialect.tableByKey('mdb_inbox')} SET claimed_at = ${dialect.now} WHERE id IN (${idList(dialect, keys)})`;
  }
}
