import type { Claim, Commit, DeliveryLog } from '../../transaction/delivery-log.js';
import type { UnitOfWork } from '../../transaction/unit-of-work.js';
import type { EndpointScope } from '../endpoint-scope.js';
import type { HeldMessage } from '../held-message.js';
import { runAfterCommit } from './after-commit.js';
import { confirmAll, confirmWhatCanBe } from './confirm.js';

/** Work that ends some messages: calls of the handler, or a copy that takes a message elsewhere. */
export interface Ending {
  readonly log: DeliveryLog;
  readonly unit: UnitOfWork;
  readonly messages: readonly HeldMessage[];
  /** Those of `messages` that the log records as done. */
  readonly claimed: readonly HeldMessage[];
  work(claims: readonly Claim[]): Promise<void>;
  /** Called once the work is committed or rolled back. */
  worked(): void;
  /** Whether to go on waiting for a broker that is down. */
  persists(): boolean;
}

/**
 * The one way in which a message ends, on every broker. A crash before step 3 has the broker deliver it
 * again, and a log in a database then knows whether step 1 happened, and what is left of step 2.
 */
export async function deliver(scope: EndpointScope, ending: Ending): Promise<void> {
  const { log, unit, messages } = ending;

  // 1. Do the work, and commit it together with the record of the messages and of what they send.
  let commit: Commit;
  try {
    commit = await log.transact(unit, ending.claimed, (claims) => ending.work(claims));
    unit.end('committed');
  } catch (error) {
    unit.end('rolled-back');
    throw error;
  } finally {
    ending.worked();
  }

  // 2. Hand the outgoing messages to the broker. Only a durable log may leave some to recovery:
  //    without one, the work is not safe until all are confirmed.
  const { outgoing } = commit;
  if (outgoing.length > 0 && !log.durable) await confirmAll(scope, outgoing, () => ending.persists());
  const callbacks = unit.afterCommit.length > 0 ? runAfterCommit(scope, unit) : undefined;
  if (outgoing.length > 0 && log.durable) commit.settle(await confirmWhatCanBe(scope, outgoing));
  if (callbacks) await callbacks;

  // 3. Acknowledge, on the connection that delivered.
  for (const message of messages) message.ack();
  if (messages.some(isRemembered)) scope.log.forget(messages.filter(isRemembered));
}

function isRemembered({ remembered }: HeldMessage): boolean {
  return remembered;
}
