import { isUtf8 } from 'node:buffer';

const NUL_OR_SURROGATE_PAIR = /\xC0\x80|\xED[\xA0-\xAF][\x80-\xBF]\xED[\xB0-\xBF][\x80-\xBF]/g;

/**
 * ActiveMQ passes on a Java producer's text in Java's own variant of UTF-8, which has two bytes for a NUL
 * and writes each half of a surrogate pair, as in an emoji, by itself.
 */
export function fromJavaUtf8(body: Buffer): Buffer {
  if (isUtf8(body)) return body;
  const repaired = body.toString('latin1').replace(NUL_OR_SURROGATE_PAIR, (found) => {
    if (found.length === 2) return '\0';
    const half = (at: number): number =>
      0xd000 | ((found.charCodeAt(at) & 0x3f) << 6) | (found.charCodeAt(at + 1) & 0x3f);
    return Buffer.from(String.fromCharCode(half(1), half(4))).toString('latin1');
  });
  const text = Buffer.from(repaired, 'latin1');
  return isUtf8(text) ? text : body;
}
