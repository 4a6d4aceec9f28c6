import type { Connections } from '../connection/connections.js';
import type { Keys } from '../keys.js';
import { chunks } from '../sql/chunks.js';
import { type Dialect, type Execute, idList, readBytes, readId } from '../sql/dialect.js';
import { OutboxWriter } from './outbox-writer.js';
import {
  decodePayload,
  type Entry,
  ENTRY_COLUMNS,
  ordinalsOf,
  type Place,
  readEntry,
  type StoredMessage,
} from './stored-message.js';

/** What is read, sent or deleted at once. */
export const PAGE = { messages: 250, bytes: 8 * 1024 * 1024 };

/** A lease outlasts a send, and is short enough that a process which dies with one delays little. */
const LEASE = 15_000;
const SHORTEST_GRACE = 3000;

export interface Selection {
  /** Also those that their writer may still be sending, and those that wait after a failure. */
  readonly eager: boolean;
  readonly transactions?: readonly string[];
  /** Only those that became ready in the last so many milliseconds. */
  readonly recent?: number;
}

/** The table of messages that are committed and not yet confirmed by their broker. */
export class Outbox {
  private readonly dialect: Dialect;
  private readonly retryAfter: number;

  constructor(
    private readonly connections: Connections,
    private readonly keys: Keys,
    recoveryInterval: number,
  ) {
    this.dialect = connections.dialect;
    this.retryAfter = Math.ceil(recoveryInterval);
  }

  writer(transactionId = this.keys.next()): OutboxWriter {
    const grace = Math.max(this.retryAfter, SHORTEST_GRACE);
    return new OutboxWriter(this.dialect, this.keys.scope, grace, transactionId);
  }

  /** A page of the messages that are ready and that no one has leased, oldest first. */
  async list(execute: Execute, { eager, transactions, recent }: Selection, after?: Entry): Promise<Entry[]> {
    const { dialect } = this;
    const conditions = [
      `scope = ${dialect.id(this.keys.scope)}`,
      `ready_at <= ${dialect.now}`,
      this.free(eager),
    ];
    if (transactions) conditions.push(`transaction_id IN (${idList(dialect, transactions)})`);
    if (recent !== undefined) conditions.push(`ready_at >= ${dialect.now} - ${Math.ceil(recent)}`);
    if (after)
      conditions.push(
        `ready_at >= ${after.readyAt}`,
        `(ready_at > ${after.readyAt} OR (transaction_id, ordinal) > (${dialect.id(after.transactionId)}, ${after.ordinal}))`,
      );
    const { rows } = await execute(
      `SELECT ${ENTRY_COLUMNS} FROM ${dialect.table('mdb_outbox')} WHERE ${conditions.join(' AND ')} ` +
        `ORDER BY ready_at, transaction_id, ordinal LIMIT ${PAGE.messages}`,
    );
    return rows.map(readEntry);
  }

  /** Takes those that no other instance takes first. No lock or connection is held while they are sent. */
  async lease(places: readonly Place[], eager: boolean): Promise<StoredMessage[]> {
    const holder = this.dialect.id(this.keys.next());
    const changes = `holder = ${holder}, held_until = ${this.dialect.now} + ${LEASE}`;
    const { affected } = await this.connections.execute(
      `${this.update(changes, places)} AND ${this.free(eager)}`,
    );
    return affected > 0
      ? this.load(this.connections.execute, places, `AND (holder = ${holder} OR size IS NULL)`)
      : [];
  }

  /** Leaves out those that are gone. */
  async load(execute: Execute, places: readonly Place[], condition = ''): Promise<StoredMessage[]> {
    const { rows } = await execute(
      `SELECT transaction_id, ordinal, payload FROM ${this.dialect.table('mdb_outbox')} ` +
        `WHERE ${this.at(places, ordinalsOf)} ${condition}`,
    );
    const parts = new Map(rows.map((row) => [readId(row.transaction_id) + Number(row.ordinal), row.payload]));
    return places.flatMap((place) => {
      const own = ordinalsOf(place).map((ordinal) => parts.get(place.transactionId + ordinal));
      return own.every(Boolean)
        ? { ...place, message: decodePayload(Buffer.concat(own.map(readBytes))) }
        : [];
    });
  }

  /** Ends the lease on messages that could not be sent, and keeps the reason. */
  async fail(places: readonly Place[], reason: string): Promise<void> {
    const { dialect } = this;
    const changes = `holder = NULL, held_until = ${dialect.now} + ${this.retryAfter}, error = ${dialect.parameter(1)}`;
    await this.connections.execute(this.update(changes, places), [Buffer.from(reason)]);
  }

  async delete(places: readonly Place[]): Promise<void> {
    for (const page of chunks(places, PAGE.messages))
      await this.connections.execute(
        `${this.dialect.deleteByKey('mdb_outbox')} WHERE ${this.at(page, ordinalsOf)}`,
      );
  }

  private free(eager: boolean): string {
    return `(held_until <= ${this.dialect.now}${eager ? ' OR holder IS NULL' : ''})`;
  }

  private update(changes: string, places: readonly Place[]): string {
    const heads = this.at(places, ({ ordinal }) => [ordinal]);
    return `UPDATE ${this.dialect.tableByKey('mdb_outbox')} SET ${changes} WHERE ${heads}`;
  }

  private at(places: readonly Place[], ordinals: (place: Place) => number[]): string {
    const byTransaction = new Map<string, number[]>();
    for (const place of places) {
      const own = byTransaction.get(place.transactionId) ?? [];
      own.push(...ordinals(place));
      byTransaction.set(place.transactionId, own);
    }
    const terms = [...byTransaction].map(
      ([id, own]) => `(transaction_id = ${this.dialect.id(id)} AND ordinal IN (${own.join(',')}))`,
    );
    return `(${terms.join(' OR ')})`;
  }
}
