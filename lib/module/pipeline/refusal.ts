import { HttpException } from '@nestjs/common';
import { describeError } from '../../common/describe-error.js';
import { NonRetryableError } from '../../common/errors.js';

/** These two ask the caller to try again. */
const PASSING_STATUSES = [408, 429];

/** What Zod, Joi, Yup and Valibot throw. */
const VALIDATION_ERRORS = ['ZodError', '$ZodError', 'ValidationError', 'ValiError'];

/** A verdict on the message itself, which no redelivery would change. It keeps the name of its cause. */
class RefusalError extends NonRetryableError {
  override readonly name: string;

  constructor(cause: unknown) {
    const { type, message } = describeError(cause);
    super(reasonsIn(detailsOf(cause)).join('; ') || message, { cause });
    this.name = Array.isArray(cause) ? 'ValidationError' : type;
  }
}

/** Whether a guard or a pipe that throws this has refused the message, or has merely failed, as in an outage. */
export function isRefusal(thrown: unknown): boolean {
  if (thrown instanceof HttpException) {
    const status = thrown.getStatus();
    return status >= 400 && status < 500 && !PASSING_STATUSES.includes(status);
  }
  // An `exceptionFactory` may return class-validator's list as it is.
  return (
    Array.isArray(thrown) || isRpcException(thrown) || VALIDATION_ERRORS.includes(describeError(thrown).type)
  );
}

/** By its shape, since `@nestjs/microservices` may not be installed. */
export function isRpcException(thrown: unknown): thrown is { getError(): unknown } {
  return thrown instanceof Error && 'getError' in thrown && typeof thrown.getError === 'function';
}

/**
 * What an attempt fails with, given what its exception filter threw, if anything. A filter may put another
 * error in the original's place. A `TypeError` is the filter's own fault, and would hide the real one.
 */
export function failureOf(original: unknown, refused: boolean, fromFilter: unknown): unknown {
  if (fromFilter instanceof NonRetryableError) return fromFilter;
  if (original instanceof NonRetryableError) return original;
  if (refused) return new RefusalError(original);
  return fromFilter instanceof Error && !(fromFilter instanceof TypeError) ? fromFilter : original;
}

function detailsOf(thrown: unknown): unknown {
  if (thrown instanceof HttpException) return thrown.getResponse();
  if (isRpcException(thrown)) return thrown.getError();
  return Array.isArray(thrown) ? thrown : undefined;
}

/** The texts in a response. An exception's own message says no more than "Bad Request Exception". */
function reasonsIn(details: unknown, depth: number = 0): string[] {
  if (typeof details === 'string') return [details];
  if (typeof details !== 'object' || details === null || depth > 16) return [];
  const { message, errors, constraints, children } = details as Record<string, unknown>;
  const known = [message, errors, constraints, children].filter((part) => part !== undefined);
  return (known.length > 0 ? known : Object.values(details)).flatMap((part) => reasonsIn(part, depth + 1));
}
