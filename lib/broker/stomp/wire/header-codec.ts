import { CR, type FrameHeaders } from './frame.js';

const SPECIAL = /[\\\r\n:]/g;
const ESCAPED: Record<string, string> = { '\\': '\\\\', '\r': '\\r', '\n': '\\n', ':': '\\c' };
const UNESCAPED: Record<string, string> = { '\\': '\\', r: '\r', n: '\n', c: ':' };

/** Inherits nothing, so any name is just a header. `Object.create(null)` would make a slow dictionary. */
const NO_HEADERS = Object.freeze(Object.create(null) as object);

/** Every acknowledgement to ActiveMQ has colons, and `replace` with a function is slow. */
export function escapeHeader(text: string): string {
  let escaped = '';
  let copied = 0;
  for (; SPECIAL.test(text); copied = SPECIAL.lastIndex) {
    const at = SPECIAL.lastIndex - 1;
    escaped += text.slice(copied, at) + ESCAPED[text.charAt(at)];
  }
  return escaped + text.slice(copied);
}

/** An unknown escape stays as it is: refusing it would cost the connection at every redelivery. */
function unescapeHeader(text: string): string {
  let plain = '';
  let copied = 0;
  for (let at = text.indexOf('\\'); at >= 0; at = text.indexOf('\\', at + 2)) {
    const character = UNESCAPED[text.charAt(at + 1)];
    if (character === undefined) continue;
    plain += text.slice(copied, at) + character;
    copied = at + 2;
  }
  return copied === 0 ? text : plain + text.slice(copied);
}

/** Reads a frame's command and headers. Every line of `head` ends with a line feed. */
export function parseHead(head: string): { command: string; headers: FrameHeaders } {
  const headers = Object.create(NO_HEADERS) as FrameHeaders;
  let end = head.indexOf('\n');
  const command = head.slice(0, end).trimEnd();
  // Both searches only ever move forward, which keeps the work linear.
  let colon = 0;
  let backslash = command === 'CONNECTED' ? Infinity : 0;

  for (let start = end + 1; start < head.length; start = end + 1) {
    end = head.indexOf('\n', start);
    if (colon < start) colon = positionOf(head, ':', start);
    if (colon > end) continue;
    if (backslash < start) backslash = positionOf(head, '\\', start);

    const name = head.slice(start, colon);
    const value = head.slice(colon + 1, head.charCodeAt(end - 1) === CR ? end - 1 : end);
    // Of a repeated header, the first counts.
    if (backslash > end) headers[name] ??= value;
    else headers[unescapeHeader(name)] ??= unescapeHeader(value);
  }
  return { command, headers };
}

function positionOf(text: string, character: string, from: number): number {
  const position = text.indexOf(character, from);
  return position < 0 ? Infinity : position;
}
