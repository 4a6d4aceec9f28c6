import type { OutgoingMessage } from '../message/message.js';
import type { Outbound } from '../producer/outbound.js';

// The outbox holds a delayed message by the database's clock, which no test can move. So the due time
// passes through the outbox as a header, and the memory broker holds the message by the test's clock.
const DUE = 'mdb_test_due';

export function leaveDelaysToBroker(outbound: Outbound): void {
  const submit = outbound.submit.bind(outbound);
  outbound.submit = (message, ...rest) => submit(packDelay(message), ...rest);
}

function packDelay(message: OutgoingMessage): OutgoingMessage {
  const { notBefore, ...rest } = message;
  return notBefore === undefined ? message : { ...rest, headers: { ...rest.headers, [DUE]: `${notBefore}` } };
}

export function unpackDelay(message: OutgoingMessage): OutgoingMessage {
  const { [DUE]: due, ...headers } = message.headers;
  return due === undefined ? message : { ...message, headers, notBefore: Number(due) };
}
