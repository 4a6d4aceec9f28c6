import * as lossless from 'lossless-json';
import { LIMITS } from '../common/limits.js';

/** An integer beyond 2^53 has at least 16 digits. Without one, the much faster native parser is exact. */
// Digits that are spelt out let the search skip ahead, which makes it five times as fast.
const LONG_NUMBER = /\d\d\d\d\d\d\d\d\d{8}(?<=(?:^|[\s,:[])-?\d{16})/;
const INTEGER = /^(-?\d{1,400})(\.0+)?$/;

export function parseJson(text: string): unknown {
  checkDepth(text);
  if (!LONG_NUMBER.test(text)) return JSON.parse(text);
  return lossless.parse(text, null, { parseNumber: exactNumber, onDuplicateKey: ({ newValue }) => newValue });
}

export function stringifyJson(value: unknown): string {
  let text: string | undefined;
  try {
    text = JSON.stringify(value);
  } catch (error) {
    // The native one has no way to write a bigint.
    if (!(error instanceof TypeError && error.message.includes('BigInt'))) throw error;
    text = lossless.stringify(value);
  }
  if (text === undefined) throw new TypeError(`JSON has no way to write ${typeof value}`);
  checkDepth(text);
  return text;
}

function exactNumber(digits: string): number | bigint {
  const number = Number(digits);
  const whole = Number.isSafeInteger(number) ? undefined : INTEGER.exec(digits)?.[1];
  return whole === undefined ? number : BigInt(whole);
}

/** Deep nesting overflows the stack of whatever walks the value next, such as a validator. */
function checkDepth(text: string): void {
  if (occurrences(text, '{') + occurrences(text, '[') <= LIMITS.jsonDepth) return;
  let depth = 0;
  let quoted = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '\\') index++;
    else if (character === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (character === '}' || character === ']') depth--;
    else if ((character === '{' || character === '[') && ++depth > LIMITS.jsonDepth) {
      throw new RangeError(`the JSON is nested more than ${LIMITS.jsonDepth} levels deep`);
    }
  }
}

/** Stops counting once it is past the limit. */
function occurrences(text: string, character: string): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0 && count <= LIMITS.jsonDepth; count++) {
    at = text.indexOf(character, at + 1);
  }
  return count;
}
