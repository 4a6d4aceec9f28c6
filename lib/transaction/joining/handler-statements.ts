import { errorMessage } from '../../common/describe-error.js';
import { RolledBackError } from '../../common/errors.js';
import { ignore, within } from '../connection/patience.js';
import { Semaphore } from '../connection/semaphore.js';
import type { Session } from '../connection/session.js';
import type { Dialect } from '../sql/dialect.js';
import { UnitOfWork } from '../unit-of-work.js';
import { isObserved } from './boundaries.js';

/** A statement that ends this soon is worth waiting for, to keep its connection. */
const LAST_CHANCE = 200;

/**
 * Runs a handler's statements one at a time. After a failure, the next one waits until the transaction is
 * known to be there still: otherwise it would commit by itself.
 */
export class HandlerStatements {
  /** The errors that the handler may have caught. */
  readonly failures: { last?: unknown; outage?: unknown; expelled?: unknown } = {};
  private readonly turn = new Semaphore(1);
  private stopped = false;
  /** A doom that no savepoint can undo. */
  private final: Error | undefined;

  constructor(
    private readonly session: Session,
    private readonly dialect: Dialect,
    private readonly unit: UnitOfWork,
  ) {}

  async run<T>(statement: () => Promise<T>): Promise<T> {
    const wait = this.turn.acquire();
    if (wait) await wait;
    try {
      if (this.stopped || this.unit.state === 'rolled-back') throw this.rolledBack();
      if (this.final) throw this.final;
      // A subscriber that queried from inside this statement would wait for its own turn.
      const observed = isObserved(this.session.runner);
      const result = await this.session.watch(observed ? UnitOfWork.outside(statement) : statement());
      this.unit.doom = this.final;
      return result;
    } catch (error) {
      if (!this.stopped && !this.final && !(error instanceof RolledBackError)) await this.examine(error);
      throw error;
    } finally {
      this.turn.release();
    }
  }

  get pending(): boolean {
    return this.turn.full;
  }

  /** Waits for the statements issued so far. */
  async drain(): Promise<void> {
    await this.turn.acquire();
    this.turn.release();
  }

  /** Rejects the statements that wait, and the one under way unless it ends soon. */
  async stop(): Promise<void> {
    this.stopped = true;
    if (this.pending) await within(LAST_CHANCE, 'end', this.drain()).catch(ignore);
    this.session.interrupt(this.rolledBack());
  }

  /** Makes sure that the transaction never commits, and returns the first reason for that. */
  doom(reason: Error): Error {
    return (this.unit.doom = this.final ??= reason);
  }

  rolledBack(): RolledBackError {
    return new RolledBackError(
      `The transaction of ${this.unit.endpoint} was rolled back, so its handler can no longer query or send. ` +
        'Stop when context.signal aborts, and await everything that the handler starts.',
    );
  }

  doomedBy(cause: unknown): Error {
    return new Error(
      `The database aborted the transaction of ${this.unit.endpoint} after an error that the handler caught: ` +
        `${errorMessage(cause)}. Let the error through, or avoid it. On PostgreSQL, a nested ` +
        'dataSource.transaction() can contain it.',
      { cause },
    );
  }

  private async examine(error: unknown): Promise<void> {
    const kind = this.dialect.classify(error);
    if (kind === 'outage' || kind === 'expelled') this.failures[kind] = error;
    if (kind !== 'doomed') this.failures.last = error;
    const { session, dialect } = this;
    const aftermath = await session.own(dialect.aftermath(session.runner, error)).catch(() => 'gone');
    if (aftermath === 'gone') this.doom(this.doomedBy(error));
    if (aftermath === 'aborted') this.unit.doom ??= this.doomedBy(error);
  }
}
