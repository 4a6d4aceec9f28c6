import type { ContainerEvents } from '../container/events.js';
import type { DeadReason } from '../message/copies.js';

/** How one endpoint finished with one message. */
export interface Outcome {
  /** For a `duplicate`, the handler did not run. */
  readonly status: 'completed' | 'duplicate' | 'dead';
  readonly endpoint: string;
  /** The handler's `context.id`. */
  readonly id: string;
  readonly attempts: number;
  /** Why it is dead. */
  readonly reason?: DeadReason;
  /** What it died of, as it was thrown. */
  readonly error?: unknown;
}

/** The outcomes that one message is to have. */
export interface Expectation {
  /** By endpoint, the id that the message has there. */
  readonly ids: Map<string, string>;
  readonly count: number;
  readonly outcomes: Outcome[];
}

/** Matches the container's events to the messages that a test waits for. */
export class Outcomes {
  readonly expected = new Set<Expectation>();

  constructor(events: ContainerEvents) {
    events.on('completed', ({ endpoint, id, attempt, duplicate }) =>
      this.add({
        status: duplicate ? 'duplicate' : 'completed',
        endpoint,
        id,
        attempts: duplicate ? 0 : attempt,
      }),
    );
    events.on('dead', ({ endpoint, id, attempts, reason, error }) =>
      this.add({ status: 'dead', endpoint, id, attempts, reason, error }),
    );
  }

  private add(outcome: Outcome): void {
    for (const expectation of this.expected) {
      const { ids, outcomes, count } = expectation;
      if (ids.get(outcome.endpoint) !== outcome.id) continue;
      ids.delete(outcome.endpoint);
      if (outcomes.push(outcome) === count) this.expected.delete(expectation);
      return;
    }
  }
}
