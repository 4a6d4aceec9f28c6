import { errorMessage } from '../../common/describe-error.js';
import type { DeadReason } from '../../message/copies.js';

/** Why a message is to be dead-lettered. */
export interface Verdict {
  readonly reason: DeadReason;
  readonly error: unknown;
}

/** Ends an attempt with a verdict that no redelivery could change. */
export class Condemned extends Error implements Verdict {
  constructor(
    readonly reason: DeadReason,
    readonly error: unknown,
    /** In a batch: whether the verdict is on one message, which has yet to be found, or on all. */
    readonly covers: 'one' | 'all' = 'one',
  ) {
    super(errorMessage(error));
  }
}
