import type { QueryRunner } from 'typeorm';
import { DatabaseUnavailableError } from '../../common/errors.js';
import { OverdueError, unavailable } from '../connection/patience.js';
import type { Session } from '../connection/session.js';
import { ClaimHeldError } from '../delivery-log.js';
import type { Dialect } from '../sql/dialect.js';
import type { UnitOfWork } from '../unit-of-work.js';
import { announce, isObserved, markTransaction, rollBack } from './boundaries.js';
import { HandlerStatements } from './handler-statements.js';
import { Savepoints } from './savepoints.js';

/** The container's transaction around one unit of work. It decides whose fault a failure is. */
export class HandlerTransaction {
  readonly statements: HandlerStatements;
  /** Unset until the handler nests a transaction. */
  nested: Savepoints | undefined;
  /** TypeORM asks for a runner for each statement, and releases it. The next can have the same one. */
  spareRunner: QueryRunner | undefined;
  private phase: 'beginning' | 'working' | 'ending' | 'committing' | 'committed' | 'rolled-back' =
    'beginning';
  /** COMMIT was sent, and the database has not been heard to refuse it. */
  mayHaveCommitted = false;
  private waiters: (() => void)[] | undefined;

  constructor(
    readonly unit: UnitOfWork,
    readonly session: Session,
    readonly dialect: Dialect,
    private readonly onCommit: () => void,
  ) {
    this.statements = new HandlerStatements(session, dialect, unit);
    void unit.whenEnded().then(() => {
      // A claim can wait for another instance, and a statement left running can take any time.
      if (this.phase === 'beginning' || this.phase === 'ending')
        session.interrupt(this.statements.rolledBack());
    });
  }

  get open(): boolean {
    return this.phase === 'working' && this.unit.state === 'open';
  }

  get committed(): boolean {
    return this.phase === 'committed';
  }

  get savepoints(): Savepoints {
    return (this.nested ??= new Savepoints(this.unit, this.statements, this.session.runner));
  }

  /** Resolves when the transaction has committed, and rejects if it doesn't. */
  async afterCommit(): Promise<void> {
    if (!this.committed && this.phase !== 'rolled-back' && this.unit.state !== 'rolled-back')
      await new Promise<void>((wake) => (this.waiters ??= []).push(wake));
    if (!this.committed) throw this.statements.rolledBack();
  }

  /** Begins with `first`, and resolves to the number of rows that it affected. */
  async begin(first: string | undefined, patience: number): Promise<number> {
    const { runner } = this.session;
    this.checkWanted();
    if (this.observed) await announce(runner, 'BeforeTransactionStart');
    markTransaction(runner, true);
    const affected = await this.ours(this.session.own(this.dialect.begin(runner, first), patience));
    if (this.observed) await announce(runner, 'AfterTransactionStart');
    return affected;
  }

  async work(action: () => Promise<void>): Promise<void> {
    this.checkWanted();
    this.phase = 'working';
    await action();
    this.checkWanted();
    this.phase = 'ending';
    if (this.statements.pending) await this.statements.drain();
    this.nested?.checkAllEnded();
    if (this.unit.doom) throw this.unit.doom;
  }

  /** Awaits statements of ours, whose failure is an outage unless the handler brought it about. */
  ours<T>(statements: Promise<T>): Promise<T> {
    return statements.catch((error: unknown) => {
      if (this.phase !== 'committing') this.checkWanted();
      if (this.phase === 'beginning' && error instanceof OverdueError)
        throw new ClaimHeldError(error.message);
      const kind = this.phase === 'beginning' ? 'other' : this.dialect.classify(error);
      // Only a commit runs the handler's deferred constraints. What else is refused is the fault of our tables.
      const refused = kind === 'refused' && this.phase === 'committing';
      if (kind === 'doomed' || refused) this.mayHaveCommitted = false;
      if (kind === 'doomed') throw this.statements.doomedBy(this.statements.failures.last ?? error);
      throw refused ? error : unavailable(error);
    });
  }

  /** `onLateError` hears of a subscriber that fails when the commit stands already. */
  async commit(onLateError: (error: unknown) => void): Promise<void> {
    const { runner } = this.session;
    if (this.observed) await announce(runner, 'BeforeTransactionCommit');
    this.checkWanted();
    this.phase = 'committing';
    this.mayHaveCommitted = true;
    await this.ours(this.session.own(this.dialect.commit(runner)));
    markTransaction(runner, false);
    this.end('committed');
    this.onCommit();
    if (this.observed) await announce(runner, 'AfterTransactionCommit').catch(onLateError);
    await this.session.release().catch(onLateError);
  }

  /** Rolls back after `error`, and resolves to the error that the attempt should end with. */
  async abort(error: unknown): Promise<unknown> {
    this.end('rolled-back');
    await this.statements.stop();
    const failure = await rollBack(this.session, this.dialect);
    const { outage, expelled } = this.statements.failures;
    if (expelled) return expelled;
    if (failure && this.dialect.classify(failure.lost) === 'expelled') return failure.lost;
    if (error instanceof DatabaseUnavailableError) return error;
    return outage || failure ? unavailable(outage ?? failure?.lost) : error;
  }

  private get observed(): boolean {
    return isObserved(this.session.runner);
  }

  private checkWanted(): void {
    if (this.unit.state === 'rolled-back') throw this.statements.rolledBack();
  }

  private end(outcome: 'committed' | 'rolled-back'): void {
    this.phase = outcome;
    this.waiters?.forEach((wake) => wake());
  }
}
