import type { Connections } from '../connection/connections.js';
import type { InDoubtTransaction, TransactionsStatus } from '../transactions.js';
import { type Entry, ENTRY_COLUMNS, readEntry } from './stored-message.js';

const LISTED_MESSAGES = 1000;

/** Questions about the outbox. Each is answered from the index of readiness. */
export class OutboxReport {
  constructor(
    private readonly connections: Connections,
    private readonly scope: string,
  ) {}

  async inDoubt(): Promise<InDoubtTransaction[]> {
    const rows = await this.connections.peek(
      `SELECT ${ENTRY_COLUMNS} ${this.ready('<=')} ORDER BY ready_at, transaction_id, ordinal LIMIT ${LISTED_MESSAGES}`,
    );
    const transactions = new Map<string, [Entry, ...Entry[]]>();
    for (const entry of rows.map(readEntry))
      if (!transactions.get(entry.transactionId)?.push(entry)) transactions.set(entry.transactionId, [entry]);
    return [...transactions].map(([id, entries]) => ({
      id,
      source: entries[0].summary.source,
      since: new Date(entries[0].readyAt),
      messages: entries.map(({ summary: { id, broker, destination } }) => ({ id, broker, destination })),
      error: entries.find(({ error }) => error)?.error,
    }));
  }

  async status(threshold: number): Promise<TransactionsStatus> {
    const transactions = `SELECT COUNT(DISTINCT transaction_id) ${this.ready('<=')}`;
    const longest = Math.min(Math.ceil(threshold), Number.MAX_SAFE_INTEGER);
    const [row] = await this.connections.peek(
      `SELECT (${transactions}) AS in_doubt, (${transactions} - ${longest}) AS overdue, ` +
        `(SELECT COUNT(*) ${this.ready('>')}) AS scheduled`,
    );
    return {
      inDoubt: Number(row?.in_doubt),
      overdue: Number(row?.overdue),
      scheduled: Number(row?.scheduled),
    };
  }

  /** The milliseconds until the next scheduled message is ready. */
  async untilNextReady(): Promise<number> {
    const { now } = this.connections.dialect;
    const [row] = await this.connections.peek(
      `SELECT ready_at - ${now} AS remaining ${this.ready('>')} ORDER BY ready_at LIMIT 1`,
    );
    return row ? Number(row.remaining) : Infinity;
  }

  private ready(comparison: '<=' | '>'): string {
    const { dialect } = this.connections;
    return `FROM ${dialect.table('mdb_outbox')} WHERE scope = ${dialect.id(this.scope)} AND ready_at ${comparison} ${dialect.now}`;
  }
}
