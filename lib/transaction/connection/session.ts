import type { EventEmitter } from 'node:events';
import type { QueryRunner } from 'typeorm';
import { type Dialect, type Execute, executeOn } from '../sql/dialect.js';
import { ignore, OverdueError, PATIENCE, within } from './patience.js';

/** The first error of each driver's connection, which may have come between two statements. */
const lastWords = new WeakMap<object, { error?: unknown }>();

/** One connection, from when we take it until we give it back. It runs one statement at a time. */
export class Session {
  private interruptStatement: ((reason: Error) => void) | undefined;

  constructor(
    readonly runner: QueryRunner,
    private readonly connection: object,
    private readonly dialect: Dialect,
    private readonly elsewhere: Execute,
    private readonly onRelease: () => void,
  ) {
    if (lastWords.has(connection) || !('on' in connection)) return;
    const words: { error?: unknown } = {};
    lastWords.set(connection, words);
    // Never removed: an error event with no listener would end the process.
    (connection as EventEmitter).on('error', (error: unknown) => (words.error ??= error));
  }

  get connectionError(): unknown {
    return lastWords.get(this.connection)?.error;
  }

  get busy(): boolean {
    return this.interruptStatement !== undefined;
  }

  readonly execute: Execute = (sql, parameters) => this.own(executeOn(this.runner)(sql, parameters));

  /** Awaits a statement of ours, for a bounded time. */
  own<T>(statement: Promise<T>, patience = PATIENCE.statement): Promise<T> {
    return this.watch(
      statement,
      setTimeout(() => this.interrupt(new OverdueError('answer', patience)), patience),
    );
  }

  /** Awaits a statement until it ends or is interrupted. Each promise costs under `AsyncLocalStorage`. */
  watch<T>(statement: Promise<T>, timer?: NodeJS.Timeout): Promise<T> {
    return new Promise((resolve, reject) => {
      const interrupt = (reason: Error): void => {
        clearTimeout(timer);
        reject(reason);
      };
      const end = (): void => {
        clearTimeout(timer);
        if (this.interruptStatement === interrupt) this.interruptStatement = undefined;
      };
      this.interruptStatement = interrupt;
      statement.then(
        (result) => (end(), resolve(result)),
        (error: Error) => (end(), reject(error)),
      );
    });
  }

  /** Stops waiting for the statement under way. The session stays busy, and must be discarded. */
  interrupt(reason: Error): void {
    this.interruptStatement?.(reason);
  }

  async release(): Promise<void> {
    try {
      await this.runner.release();
    } finally {
      this.onRelease();
    }
  }

  /** Gives up a connection whose state is unknown. The database rolls back what it had open. */
  async discard(): Promise<void> {
    if (this.busy)
      await within(PATIENCE.status, 'cancel', this.dialect.cancel(this.connection, this.elsewhere)).catch(
        ignore,
      );
    await Promise.resolve(this.dialect.discard(this.runner, this.connection)).catch(ignore);
    await this.release().catch(ignore);
  }
}
