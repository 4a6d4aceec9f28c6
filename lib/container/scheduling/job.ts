import type { HeldMessage } from '../held-message.js';
import type { Verdict } from '../failure/verdict.js';

/** Why a batch stopped collecting. */
export type CompletedBy =
  | 'size'
  | 'timeout'
  | 'interval'
  | 'predicate'
  /** The endpoint can hold no more messages, or can't hold them longer. */
  | 'capacity'
  /** A later message with one of its order keys belongs to another batch. */
  | 'order'
  /** It is one message that has failed before, and runs alone. */
  | 'isolation';

const NO_KEYS: ReadonlySet<string> = new Set();

/** The messages of one call to the handler. A single message is a batch of one. */
export class Job {
  readonly keys: ReadonlySet<string>;
  /** In how many of its keys' lanes another job stands before it. */
  blockedIn = 0;
  /** The pool has started it, and it has not come back to the schedule. */
  active = false;
  /** When the job before it in a lane made way. */
  releasedAt = -Infinity;
  /** When it began to wait for the pool. */
  readyAt = 0;
  /** The most jobs that a transaction with this one may hold. */
  company: number;
  /** How often it met a database failure that was not counted as an attempt. */
  outages = 0;
  /** How often it found a claim held by another transaction. */
  contests = 0;
  /** If set, it is only waiting to be dead-lettered. */
  verdict: Verdict | undefined;

  constructor(
    readonly messages: readonly [HeldMessage, ...HeldMessage[]],
    readonly completedBy?: CompletedBy,
  ) {
    const keyed = messages.some(hasKey);
    this.keys = keyed ? new Set(messages.flatMap(({ orderKey }) => orderKey ?? [])) : NO_KEYS;
    this.company = messages[0].attempts > 0 || messages[0].crashes > 0 ? 1 : Infinity;
  }

  /** Failed attempts so far. */
  get attempts(): number {
    return this.messages.reduce((most, { attempts }) => Math.max(most, attempts), 0);
  }

  /** Its connection is gone, and the broker will deliver it again. */
  get stale(): boolean {
    return !this.messages[0].window.open;
  }

  /** Cuts it before each of the given positions. */
  split(cuts: readonly number[]): Job[] {
    return [0, ...cuts].flatMap((start, index) => {
      const [first, ...rest] = this.messages.slice(start, cuts[index]);
      return first ? new Job([first, ...rest], this.completedBy) : [];
    });
  }
}

export function firstArrival(jobs: readonly Job[]): number {
  return jobs.reduce((first, { messages }) => Math.min(first, messages[0].arrivedAt), Infinity);
}

function hasKey({ orderKey }: HeldMessage): boolean {
  return orderKey !== undefined;
}
