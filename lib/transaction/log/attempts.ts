import { Backlog } from '../backlog.js';
import type { Connections } from '../connection/connections.js';
import type { History, LoggedMessage } from '../delivery-log.js';
import type { Keys } from '../keys.js';
import { chunks } from '../sql/chunks.js';
import { type Dialect, idList, readId } from '../sql/dialect.js';

const ROWS = 1000;
const LINGER = 50;
const NO_HISTORY: History = { attempts: 0, crashes: 0 };

/** The table of messages that have failed, or that a process has started and may die of. */
export class Attempts {
  private readonly dialect: Dialect;
  private readonly forgetting = new Set<string>();
  private readonly forgotten = new Backlog<string>((keys) => this.delete(keys), LINGER);
  private hasStarted = false;

  constructor(
    private readonly connections: Connections,
    private readonly keys: Keys,
  ) {
    this.dialect = connections.dialect;
  }

  async recall(messages: readonly LoggedMessage[]): Promise<History[]> {
    const keys = messages.map(this.keys.of);
    const remembered = keys.filter((key) => !this.forgetting.has(key));
    const histories = new Map<string, History>();
    for (const chunk of chunks(remembered, ROWS)) {
      const rows = await this.connections.peek(
        `SELECT id, attempts, ${this.crashes} AS crashes FROM ${this.table} WHERE id IN (${idList(this.dialect, chunk)})`,
      );
      for (const { id, attempts, crashes } of rows)
        histories.set(readId(id), { attempts: Number(attempts), crashes: Number(crashes) });
    }
    return keys.map((key) => histories.get(key) ?? NO_HISTORY);
  }

  recordStart(messages: readonly LoggedMessage[]): Promise<void> {
    this.hasStarted = true;
    return this.upsert(messages, this.instance, `crashes = ${this.crashes}`);
  }

  recordFailure(messages: readonly LoggedMessage[]): Promise<void> {
    return this.upsert(messages, 'NULL', `crashes = 0, attempts = ${this.dialect.inserted('attempts')}`);
  }

  forget(messages: readonly LoggedMessage[]): void {
    const keys = messages.map(this.keys.of).filter((key) => !this.forgetting.has(key));
    for (const key of keys) this.forgetting.add(key);
    this.forgotten.add(keys);
  }

  /** What this process started and now hands back did not crash it. */
  async close(): Promise<void> {
    await this.forgotten.close();
    if (!this.hasStarted) return;
    await this.connections.execute(
      `UPDATE ${this.table} SET started_by = NULL ` +
        `WHERE scope = ${this.dialect.id(this.keys.scope)} AND started_by = ${this.instance}`,
    );
  }

  private get table(): string {
    return this.dialect.table('mdb_attempts');
  }

  private get instance(): string {
    return this.dialect.id(this.keys.instance);
  }

  /** Those counted so far, and one more if the last start was another process's. */
  private get crashes(): string {
    return `mdb_attempts.crashes + CASE WHEN mdb_attempts.started_by <> ${this.instance} THEN 1 ELSE 0 END`;
  }

  private async upsert(messages: readonly LoggedMessage[], starter: string, changes: string): Promise<void> {
    const { dialect } = this;
    const attempts = new Map(messages.map((message) => [this.keys.of(message), message.attempts]));
    const keys = [...attempts.keys()].sort();
    if (keys.some((key) => this.forgetting.has(key))) await this.forgotten.flush();
    const shared = `${dialect.id(this.keys.scope)},0,${starter},${dialect.now}`;
    for (const chunk of chunks(keys, ROWS)) {
      const rows = chunk.map((key) => `(${dialect.id(key)},${Number(attempts.get(key))},${shared})`);
      await this.connections.execute(
        `INSERT INTO ${this.table} (id,attempts,scope,crashes,started_by,updated_at) VALUES ${rows.join(',')} ` +
          dialect.onConflict(`${changes}, started_by = ${starter}, updated_at = ${dialect.now}`),
      );
    }
  }

  private async delete(keys: string[]): Promise<void> {
    const { dialect } = this;
    for (const chunk of chunks(keys.sort(), ROWS))
      await this.connections.execute(
        `${dialect.deleteByKey('mdb_attempts')} WHERE id IN (${idList(dialect, chunk)})`,
      );
    for (const key of keys) this.forgetting.delete(key);
  }
}
