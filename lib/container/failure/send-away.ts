import { copyOf } from '../../message/copies.js';
import { HEADER } from '../../message/header-names.js';
import type { OutgoingMessage } from '../../message/message.js';
import { MemoryLog } from '../../transaction/memory-log.js';
import { UnitOfWork } from '../../transaction/unit-of-work.js';
import { deliver } from '../delivery/delivery-path.js';
import type { EndpointScope } from '../endpoint-scope.js';
import type { HeldMessage } from '../held-message.js';
import type { Verdict } from './verdict.js';
import { AMBIGUOUS, deadLetterOf, reportDead } from './dead-letter.js';

/** Where a failed message goes: to its dead destination, or to the back of its queue after a wait. */
export type Departure =
  /** `repeated` follows a try whose copy was refused, but which told the requester. */
  { readonly verdict: Verdict; readonly repeated?: boolean } | { readonly wait: number };

const NO_RECORD = new MemoryLog();

/**
 * Ends a message by a copy. A copy keeps its original's identity, so a crash between the two applies nothing
 * twice. An anonymous message has none to keep: it is claimed, as if the copy were its handler's work.
 */
export async function sendAway(
  scope: EndpointScope,
  message: HeldMessage,
  departure: Departure,
  persists: () => boolean,
): Promise<void> {
  const unit = new UnitOfWork(scope.sender, scope.settings.name);
  const logged = message.anonymous || ('wait' in departure && departure.wait > 0);
  let taken = departure;
  await deliver(scope, {
    log: logged ? scope.log : NO_RECORD,
    unit,
    messages: [message],
    claimed: message.anonymous ? [message] : [],
    work([claim]) {
      if (claim === 'ambiguous') taken = { verdict: AMBIGUOUS };
      if ('verdict' in taken)
        unit.outgoing.push(...deadLetterOf(scope, message, taken.verdict, taken.repeated));
      else unit.outgoing.push(parkedCopyOf(scope, message, taken.wait));
      unit.close();
      return Promise.resolve();
    },
    worked() {},
    persists,
  });
  if ('verdict' in taken) reportDead(scope, message, taken.verdict);
}

function parkedCopyOf(scope: EndpointScope, message: HeldMessage, wait: number): OutgoingMessage {
  const { name, broker, address: destination } = scope.settings;
  const history = { [HEADER.failures]: String(message.attempts), [HEADER.endpoint]: name };
  const copy = {
    ...copyOf(message.delivery, message.copyId, { broker, destination }, history),
    notBefore: wait > 0 ? scope.clock.now() + wait : undefined,
  };
  scope.sender.check(copy);
  return copy;
}
