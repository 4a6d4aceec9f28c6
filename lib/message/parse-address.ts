import { LIMITS } from '../common/limits.js';
import type { Address } from './address.js';

const PREFIXED = /^\/(queue|topic)\/(.*)$/is;
const JMS_PREFIXED = /^(queue|topic):\/\/(.*)$/is;

/** What some broker reads as a list, a wildcard, an option, an escape, a path or a second address. */
const UNSAFE_IN_NAME = /[\p{Cc}\p{Cs},*>#?%\\/]|::|^\s|\s$/u;
const UNSAFE_IN_NATIVE = /[\p{Cc}\p{Cs},>?]/u;

/** Reads a destination as a user writes it. It may come from outside, so it can only ever name one place. */
export function parseAddress(destination: unknown): Address {
  if (typeof destination !== 'string') {
    throw new TypeError(`the destination must be a string, not ${typeof destination}`);
  }
  const text = destination.trim();
  const [, kind = 'queue', name = text] = PREFIXED.exec(text) ?? JMS_PREFIXED.exec(text) ?? [];
  if (name === text && text.startsWith('/'))
    return { kind: 'native', name: checkName(text, UNSAFE_IN_NATIVE) };
  return { kind: kind.toLowerCase() === 'topic' ? 'topic' : 'queue', name: checkName(name) };
}

export function checkName(name: string, unsafe: RegExp = UNSAFE_IN_NAME): string {
  if (name === '' || name === '/') throw new RangeError('the name is empty. Give one, such as "orders"');
  if (Buffer.byteLength(name) > LIMITS.destinationLength) {
    throw new RangeError(`the name is longer than ${LIMITS.destinationLength} bytes. Shorten it`);
  }
  const found = unsafe.exec(name);
  if (found) {
    throw new RangeError(
      `${JSON.stringify(name)} contains ${JSON.stringify(found[0])}, which brokers don't take as part of a name. ` +
        'Name one queue or topic, with no wildcard',
    );
  }
  return name;
}
