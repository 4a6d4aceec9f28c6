import type { QueryRunner } from 'typeorm';
import { ConfigurationError } from '../../common/errors.js';
import { type Dialect, type Execute, executeOn, type Row } from '../sql/dialect.js';
import { ignore, PATIENCE, unavailable, within } from './patience.js';
import { Semaphore } from './semaphore.js';
import { Session } from './session.js';
import { SingleConnection } from './single-connection.js';

/** Connections that handlers' transactions leave to the application, and to our own short statements. */
const SPARE = 2;

/** Hands out the data source's connections. Every failure here is a `DatabaseUnavailableError`. */
export class Connections {
  /** Only where there is a single connection. */
  readonly single: SingleConnection | undefined;
  private readonly transactions: Semaphore;

  constructor(
    readonly dialect: Dialect,
    private readonly createRunner: () => QueryRunner,
  ) {
    if (dialect.family === 'sqlite') this.single = new SingleConnection(createRunner);
    else if (dialect.poolSize < 2)
      throw new ConfigurationError(
        'The dataSource has a pool of one connection, which a handler would keep from everything else. ' +
          'Set its poolSize to 2 or more.',
      );
    this.transactions = new Semaphore(Math.max(1, dialect.poolSize - SPARE));
  }

  /** A connection that may be kept for as long as a handler runs. */
  forTransaction(): Promise<Session> {
    const open = (): Promise<Session> => this.open(() => this.transactions.release());
    return this.transactions.acquire()?.then(open) ?? open();
  }

  /** Lends a connection for statements that wait for no handler. */
  async briefly<T>(action: (session: Session) => Promise<T>): Promise<T> {
    const session = await this.open(ignore);
    const result = await action(session).catch(async (error: unknown) => {
      await session.discard();
      throw error instanceof ConfigurationError ? error : unavailable(error);
    });
    await session.release().catch(rethrowUnavailable);
    return result;
  }

  /** Runs one statement, which commits by itself. */
  readonly execute: Execute = (sql, parameters) =>
    this.briefly((session) => session.execute(sql, parameters));

  /** A query that doesn't queue for a single connection, at the price of seeing what is uncommitted there. */
  async peek(sql: string): Promise<Row[]> {
    const execute = this.single ? executeOn(this.createRunner()) : this.execute;
    return (await execute(sql).catch(rethrowUnavailable)).rows;
  }

  private async open(onRelease: () => void): Promise<Session> {
    if (this.single)
      await this.single.hold().catch((error: unknown) => {
        onRelease();
        throw error;
      });
    const release = (): void => {
      this.single?.release();
      onRelease();
    };
    const runner = this.createRunner();
    const connecting = runner.connect() as Promise<object>;
    try {
      const connection = await within(PATIENCE.connection, 'connection from the pool', connecting);
      return new Session(runner, connection, this.dialect, this.execute, release);
    } catch (error) {
      connecting.then(() => runner.release()).catch(ignore);
      release();
      throw unavailable(error);
    }
  }
}

function rethrowUnavailable(error: unknown): never {
  throw unavailable(error);
}
