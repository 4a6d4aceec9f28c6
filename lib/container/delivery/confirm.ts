import { backoff } from '../../common/backoff.js';
import { sleep, systemClock } from '../../common/clock.js';
import { SendRefusedError } from '../../common/errors.js';
import type { OutgoingMessage } from '../../message/message.js';
import type { ContainerScope } from '../endpoint-scope.js';
import { Condemned } from '../failure/verdict.js';

/** Work was given up for a reason that is no message's fault, such as a shutdown. It costs no attempt. */
export class InterruptedError extends Error {
  override readonly name = 'InterruptedError';
}

/** Tries each message once, unless its broker is down, and resolves to those that were confirmed. */
export async function confirmWhatCanBe(
  { brokers, sender }: ContainerScope,
  messages: readonly OutgoingMessage[],
): Promise<OutgoingMessage[]> {
  const tried = messages.filter(({ broker }) => brokers.isUp(broker));
  const results = await Promise.allSettled(tried.map((message) => sender.send(message)));
  return tried.filter((_, index) => results[index]?.status === 'fulfilled');
}

/**
 * Resolves when every message is confirmed. It outlasts an outage while `persists` says so. A refusal is
 * final if any other message has left, or may have: doing the work again would send that one again.
 */
export async function confirmAll(
  { sender }: ContainerScope,
  messages: readonly OutgoingMessage[],
  persists: () => boolean,
): Promise<void> {
  for (let unconfirmed = messages, round = 1; ; round++) {
    const failed: OutgoingMessage[] = [];
    const refusals: SendRefusedError[] = [];
    let cause: unknown;
    const send = (message: OutgoingMessage): Promise<void> =>
      sender.send(message).catch((error: unknown) => {
        failed.push(message);
        if (error instanceof SendRefusedError) refusals.push(error);
        else cause = error;
      });
    await (unconfirmed.length === 1 && unconfirmed[0]
      ? send(unconfirmed[0])
      : Promise.all(unconfirmed.map(send)));

    if (failed.length === 0) return;
    const [refusal] = refusals;
    if (refusal)
      throw refusals.length < messages.length ? new Condemned('non-retryable', refusal, 'all') : refusal;
    if (persists()) await sleep(systemClock, backoff(round, 50, 1000));
    if (!persists())
      throw new InterruptedError('The broker did not confirm the outgoing messages.', { cause });
    unconfirmed = failed;
  }
}
