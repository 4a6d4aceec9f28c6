import { LIMITS } from '../common/limits.js';
import { RESERVED_PREFIX } from '../message/header-names.js';
import type { SendOptions } from './send-options.js';

const UNSAFE_IN_NAME = /^$|[\p{Cc}\p{Cs}]|^__proto__$/u;
const UNSAFE_IN_VALUE = /[\0\p{Cs}]/u;
const STANDARD = /^(content-type|correlation-id|reply-to)$/i;

/** Ours are left out, so that passing on an incoming message's headers doesn't pass on its identity. */
export function usersHeaders(given: SendOptions['headers']): Record<string, string> {
  const headers: Record<string, string> = {};
  if (given === undefined) return headers;
  for (const [name, value] of Object.entries(given)) {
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

export function checkHeaders(headers: Readonly<Record<string, string>>): void {
  let count = 0;
  for (const name in headers) {
    const value = headers[name] ?? '';
    // A character takes three bytes at most, which spares counting them for nearly all headers.
    const long = (name.length + value.length) * 3 > LIMITS.headerBytes;
    if (long && Buffer.byteLength(name + value) > LIMITS.headerBytes) {
      throw new RangeError(
        `the header "${name.slice(0, 80)}" is over ${LIMITS.headerBytes} bytes. Move it to the body`,
      );
    }
    if (++count > LIMITS.headers)
      throw new RangeError(`there are over ${LIMITS.headers} headers. Move some to the body`);
  }
}
