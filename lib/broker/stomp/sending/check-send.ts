import type { OutgoingMessage } from '../../../message/message.js';
import { refusal, reservedHeader } from '../../check-message.js';
import type { Connection } from '../connection/connection.js';
import type { Dialect, SendPlan } from '../dialects/dialect.js';

const ESCAPED = /[\\:\r\n]/g;
const PRIORITY = /^\d{1,3}$/;
/** Room for the command and the headers that we add. */
const FRAME_OVERHEAD = 1024;

/** Throws `SendRefusedError` for what must never be written, because the broker would mishandle it. */
export function planSend(message: OutgoingMessage, dialect: Dialect, connection: Connection): SendPlan {
  const { headers } = message;
  for (const name in headers) if (dialect.ownsHeader(name)) throw reservedHeader(message, name);
  if (headers['priority'] !== undefined && !PRIORITY.test(headers['priority'])) {
    throw refusal(message, 'the header "priority" is the JMS priority. Use a number from 0 to 9');
  }
  checkSize(message, connection.address.maxFrameSize ?? dialect.maxFrameSize());
  return dialect.sendPlan(message);
}

/** Also throws for what the broker is expected to refuse by itself. */
export function checkSend(message: OutgoingMessage, dialect: Dialect, connection: Connection): void {
  planSend(message, dialect, connection);
  const objection = dialect.objection(message);
  if (objection !== undefined) throw refusal(message, objection);
  if (/^\/temp-(queue|topic)\//.test(message.headers['reply-to'] ?? '')) {
    throw refusal(message, 'no one would read the replies to a temporary destination. Use request()');
  }
}

/** A broker may answer a larger frame by closing the connection with no word, which looks like an outage. */
function checkSize(message: OutgoingMessage, limit: number): void {
  if (limit === Infinity) return;
  const room = limit - message.body.length - FRAME_OVERHEAD;
  // Most headers are too short to need counting: a character takes three bytes at most.
  if (sizeOf(message, longestLength) > room && sizeOf(message, writtenLength) > room) {
    const fix = "Send less, or raise the broker's limit and state it in the url as ?maxFrameSize=bytes";
    throw refusal(message, `the broker takes frames of up to ${limit} bytes. ${fix}`);
  }
}

function sizeOf({ headers }: OutgoingMessage, lengthOf: (text: string) => number): number {
  let size = 0;
  for (const name in headers) size += lengthOf(name) + lengthOf(headers[name] ?? '') + 2;
  return size;
}

function longestLength(text: string): number {
  return text.length * 3;
}

function writtenLength(text: string): number {
  return Buffer.byteLength(text) + (text.match(ESCAPED)?.length ?? 0);
}
