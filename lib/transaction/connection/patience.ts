import { errorMessage } from '../../common/describe-error.js';
import { DatabaseUnavailableError } from '../../common/errors.js';

/** How long the database may take, in milliseconds, before it counts as unavailable. */
export const PATIENCE = {
  connection: 10_000,
  /** For our own statements. */
  statement: 60_000,
  /** A claim waits for a transaction that runs the same message. Each row of it gets a millisecond more. */
  claim: 5000,
  rollback: 5000,
  status: 3000,
};

export function within<T>(milliseconds: number, awaited: string, promise: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new OverdueError(awaited, milliseconds)), milliseconds);
    promise.then(
      (result) => (clearTimeout(timer), resolve(result)),
      (error: Error) => (clearTimeout(timer), reject(error)),
    );
  });
}

export class OverdueError extends Error {
  constructor(awaited: string, milliseconds: number) {
    super(`No ${awaited} within ${milliseconds} ms`);
  }
}

export function unavailable(error: unknown): DatabaseUnavailableError {
  if (error instanceof DatabaseUnavailableError) return error;
  // TypeORM's wrapper holds the statement's parameters, and so the bodies of messages.
  const cause = (Object(error) as { driverError?: unknown }).driverError ?? error;
  const reason = errorMessage(cause) || (cause as { code?: string }).code;
  return new DatabaseUnavailableError(`The database is unavailable: ${reason}`, { cause });
}

export function ignore(): void {}
