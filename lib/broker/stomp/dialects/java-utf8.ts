// Java's variant of UTF-8 has two bytes for a NUL, and writes each half of a surrogate pair by itself.
// The patterns here match bytes, read as Latin-1.
import { isAscii, isUtf8 } from 'node:buffer';

const JAVA_ONLY = /\xC0\x80|\xED[\xA0-\xAF][\x80-\xBF]\xED[\xB0-\xBF][\x80-\xBF]/g;
const UTF8_ONLY = /\0|[\xF0-\xF4][\x80-\xBF]{3}/g;

/** Whether this UTF-8 has any character beyond U+FFFF. */
export function hasEmoji(text: Buffer): boolean {
  return !isAscii(text) && [0xf0, 0xf1, 0xf2, 0xf3, 0xf4].some((first) => text.includes(first));
}

/** Returns `body` itself if it is UTF-8 already, or is neither. */
export function fromJavaUtf8(body: Buffer): Buffer {
  if (isUtf8(body)) return body;
  const text = replaceBytes(body, JAVA_ONLY, (found) => {
    if (found.length === 2) return '\0';
    const half = (at: number): number =>
      0xd000 | ((found.charCodeAt(at) & 0x3f) << 6) | (found.charCodeAt(at + 1) & 0x3f);
    return Buffer.from(String.fromCharCode(half(1), half(4))).toString('latin1');
  });
  return isUtf8(text) ? text : body;
}

export function toJavaUtf8(body: Buffer): Buffer {
  return replaceBytes(body, UTF8_ONLY, (found) => {
    if (found.length === 1) return '\xC0\x80';
    const pair = Buffer.from(found, 'latin1').toString();
    const bytesOf = (half: number): number[] => [0xed, 0x80 | ((half >> 6) & 0x3f), 0x80 | (half & 0x3f)];
    return String.fromCharCode(...bytesOf(pair.charCodeAt(0)), ...bytesOf(pair.charCodeAt(1)));
  });
}

function replaceBytes(bytes: Buffer, pattern: RegExp, replacement: (found: string) => string): Buffer {
  return Buffer.from(bytes.toString('latin1').replace(pattern, replacement), 'latin1');
}
