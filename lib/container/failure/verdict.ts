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
  ) {
    super(reason);
  }
}
