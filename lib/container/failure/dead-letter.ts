import { describeError } from '../../common/describe-error.js';
import { formatAddress } from '../../message/address.js';
import { type Death, deadCopyOf } from '../../message/copies.js';
import type { OutgoingMessage } from '../../message/message.js';
import { errorReplyOf } from '../../message/replies.js';
import { expectsReply } from '../delivery/reply.js';
import type { EndpointScope } from '../endpoint-scope.js';
import type { HeldMessage } from '../held-message.js';
import type { Verdict } from './verdict.js';

export const AMBIGUOUS: Verdict = {
  reason: 'ambiguous',
  error: new Error(
    'It has no id and equals a message that was applied, and one of the two was a redelivery. ' +
      'Replay it by its id if it is a message of its own. To avoid this, have the producer set ids, or set "messageId".',
  ),
};

/** The dead copy, and the word to a requester who waits for it. */
export function deadLetterOf(
  scope: EndpointScope,
  message: HeldMessage,
  verdict: Verdict,
  requesterKnows = false,
): OutgoingMessage[] {
  const { name, broker, address, deadMessageDestination: destination } = scope.settings;
  const death: Death = {
    reason: verdict.reason,
    error: describeError(verdict.error),
    attempts: message.attempts,
    endpoint: name,
    destination: formatAddress(address),
    failedAt: new Date(scope.clock.now()),
  };
  const copy = deadCopyOf(message.delivery, message.copyId, { broker, destination }, death);
  const reply =
    !requesterKnows && expectsReply(scope, message)
      ? errorReplyOf(message.delivery, broker, death)
      : undefined;
  return reply ? [copy, reply] : [copy];
}

export function reportDead(scope: EndpointScope, message: HeldMessage, { reason, error }: Verdict): void {
  const { settings, statistics, events } = scope;
  statistics.counts.dead++;
  statistics.failed(error);
  events.emit('dead', {
    endpoint: settings.name,
    id: message.id,
    destination: formatAddress(settings.deadMessageDestination),
    reason,
    attempts: message.attempts,
    error,
  });
}
