import { RESERVED_PREFIX } from '../message/header-names.js';
import type { IncomingMessage } from '../message/message.js';
import type { SendOptions } from './send-options.js';

type GivenHeaders = NonNullable<SendOptions['headers']>;

const UNSAFE_IN_NAME = /^$|[\p{Cc}\p{Cs}]|^__proto__$/u;
const UNSAFE_IN_VALUE = /[\0\p{Cs}]/u;
const STANDARD = /^(content-type|correlation-id|reply-to)$/i;

/** Ours are left out, so that passing on an incoming message's headers doesn't pass on its identity. */
export function usersHeaders(
  given: GivenHeaders | undefined,
  handling: IncomingMessage | undefined,
): Record<string, string> {
  const headers: Record<string, string> = {};
  if (given === undefined) return headers;
  for (const [name, value] of Object.entries(withoutDelivery(given, handling))) {
    if (value === undefined || value === null || name.startsWith(RESERVED_PREFIX)) continue;
    if (UNSAFE_IN_NAME.test(name))
      throw new RangeError(`${JSON.stringify(name)} can't be a header's name. Rename it`);
    headers[STANDARD.test(name) ? name.toLowerCase() : name] = headerValue(name, value);
  }
  return headers;
}

export function headerValue(name: string, value: unknown): string {
  if (typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean')
    return String(value);
  if (typeof value !== 'string') throw new TypeError(`"${name}" must be a string, a number or a boolean`);
  if (UNSAFE_IN_VALUE.test(value)) {
    throw new RangeError(`"${name}" holds a NUL or half a surrogate pair, which no header can. Encode it`);
  }
  return value;
}

/** Of the headers of the message being handled, those about its delivery, body or reply fit no new message. */
function withoutDelivery(given: GivenHeaders, handling: IncomingMessage | undefined): GivenHeaders {
  if (!handling || !given['message-id'] || given['message-id'] !== handling.headers['message-id'])
    return given;
  const { 'content-type': _type, 'reply-to': _replyTo, ...lasting } = handling.portableHeaders();
  const stays = ([name, value]: [string, unknown]): boolean =>
    value !== handling.headers[name] || name in lasting;
  return Object.fromEntries(Object.entries(given).filter(stays));
}
