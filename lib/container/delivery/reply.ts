import { errorMessage } from '../../common/describe-error.js';
import { parseAddress } from '../../message/parse-address.js';
import { replyOf } from '../../message/replies.js';
import type { UnitOfWork } from '../../transaction/unit-of-work.js';
import type { EndpointScope } from '../endpoint-scope.js';
import type { HeldMessage } from '../held-message.js';

/** Adds the handler's result to what it sends. A result that can't be sent fails the attempt. */
export function reply(scope: EndpointScope, unit: UnitOfWork, request: HeldMessage, result: unknown): void {
  if (!expectsReply(scope, request)) return;
  const message = replyOf(request.delivery, scope.settings.broker, result);
  if (!message) return;
  scope.sender.check(message);
  unit.outgoing.push(message);
}

/** A requester's bad address is no reason to undo the work. */
export function expectsReply({ settings, events }: EndpointScope, request: HeldMessage): boolean {
  const replyTo = request.delivery.headers['reply-to'];
  if (!replyTo || settings.feedsAddress) return false;
  try {
    return Boolean(parseAddress(replyTo));
  } catch (error) {
    const message = `message ${request.id} gets no reply, as its reply-to is not valid: ${errorMessage(error)}.`;
    events.emit('warning', { endpoint: settings.name, message });
    return false;
  }
}
