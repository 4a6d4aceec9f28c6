import { backoff } from '../../common/backoff.js';
import { NonRetryableError } from '../../common/errors.js';
import type { EndpointSettings } from '../endpoint-settings.js';
import { Condemned, type Verdict } from './verdict.js';

/** A batch is tried whole this many more times, in case the fault passes, before it is split. */
const WHOLE_BATCH_REDELIVERIES = 2;

export interface Failure {
  readonly error: unknown;
  /** Failed attempts before this one. */
  readonly attempts: number;
  /** How many messages failed together. */
  readonly size: number;
  /** The position of the message that is known to be at fault. */
  readonly culprit: number | undefined;
}

export type Decision =
  /** Costs no attempt. */
  | { readonly action: 'split'; readonly cuts: number[] }
  | { readonly action: 'redeliver' }
  | { readonly action: 'dead-letter'; readonly verdict: Verdict };

export function decide({ error, attempts, size, culprit }: Failure, redeliveryAttempts: number): Decision {
  if (error instanceof Condemned && (size === 1 || error.covers === 'all')) {
    return { action: 'dead-letter', verdict: error };
  }
  const hopeless = error instanceof NonRetryableError;
  if (size > 1) {
    if (culprit !== undefined) return { action: 'split', cuts: [culprit, culprit + 1] };
    const again = !hopeless && attempts < Math.min(redeliveryAttempts, WHOLE_BATCH_REDELIVERIES);
    return again ? { action: 'redeliver' } : { action: 'split', cuts: [Math.ceil(size / 2)] };
  }
  if (!hopeless && attempts < redeliveryAttempts) return { action: 'redeliver' };
  return {
    action: 'dead-letter',
    verdict: { reason: hopeless ? 'non-retryable' : 'attempts-exhausted', error },
  };
}

export function defaultWait(attempt: number): number {
  return backoff(attempt, 1000, 300_000);
}

/** The wait after the given attempt. Throws if the user's function does, or returns no time. */
export function waitAfter(attempt: number, error: unknown, { redeliveryInterval }: EndpointSettings): number {
  if (redeliveryInterval === undefined) return defaultWait(attempt);
  if (typeof redeliveryInterval === 'number') return redeliveryInterval;
  const wait: unknown =
    typeof redeliveryInterval === 'function'
      ? redeliveryInterval(attempt, error)
      : redeliveryInterval[Math.min(attempt, redeliveryInterval.length) - 1];
  if (typeof wait === 'number' && Number.isFinite(wait) && wait >= 0) return wait;
  throw new RangeError(`it returned ${String(wait)}. Return a number of milliseconds`);
}
