import { SendRefusedError } from '../common/errors.js';
import { LIMITS } from '../common/limits.js';
import { formatAddress } from '../message/address.js';
import { headerText } from '../message/copies.js';
import type { OutgoingMessage } from '../message/message.js';

/** These frame or route a message on every broker. */
const PROTOCOL_HEADERS: ReadonlySet<string> = new Set([
  ...['destination', 'content-length', 'receipt', 'transaction', 'persistent', 'expires'],
  ...['message-id', 'subscription', 'ack', 'redelivered'],
]);

export function isProtocolHeader(name: string): boolean {
  return PROTOCOL_HEADERS.has(name);
}

/** `to` is the message, or the destination as it was given if no message could be made. */
export function refusal(
  to: OutgoingMessage | string,
  reason: string,
  options?: ErrorOptions,
): SendRefusedError {
  const destination = typeof to === 'string' ? headerText(to) : formatAddress(to.destination);
  return new SendRefusedError(`Can't send to "${destination}": ${reason.replace(/[^.?]$/, '$&.')}`, options);
}

export function reservedHeader(message: OutgoingMessage, name: string): SendRefusedError {
  return refusal(message, `the header "${name}" is the broker's own. Remove or rename it`);
}

/** What holds on every broker. Copies of incoming messages are sent unchecked, so that none gets stuck. */
export function checkMessage(message: OutgoingMessage): void {
  const { body, form, headers } = message;
  if (body.length > LIMITS.bodyBytes) {
    throw refusal(message, `the body has ${body.length} bytes, and the limit is ${LIMITS.bodyBytes}`);
  }
  if (form === 'text' && body.includes(0)) throw refusal(message, 'a text ends at a NUL. Send a Buffer');

  const names = Object.keys(headers);
  if (names.length > LIMITS.headers) {
    throw refusal(message, `it has ${names.length} headers, and the limit is ${LIMITS.headers}`);
  }
  for (const name of names) {
    const value = headers[name] ?? '';
    if (isProtocolHeader(name)) throw reservedHeader(message, name);
    if (name === '') throw refusal(message, 'a header has no name. Give it one');
    if (name.includes('\0') || value.includes('\0')) {
      throw refusal(message, `the header ${JSON.stringify(name)} has a NUL. Remove it`);
    }
    if (isLonger(name, value, LIMITS.headerBytes)) {
      const cause = `the header "${name.slice(0, 50)}" is over ${LIMITS.headerBytes} bytes. Move it to the body`;
      throw refusal(message, cause);
    }
  }
}

/** Most headers are too short to need counting: a character takes three bytes at most. */
export function isLonger(name: string, value: string, bytes: number): boolean {
  return (name.length + value.length) * 3 > bytes && Buffer.byteLength(name + value) > bytes;
}
