import fc from 'fast-check';
import { LIMITS } from '../../lib/index.js';
import { type BodyFormat, decodeBody } from '../../lib/message/decode-body.js';
import { encodeBody } from '../../lib/message/encode-body.js';
import type { BodyForm } from '../../lib/message/message.js';
import { parseAddress } from '../../lib/message/parse-address.js';
import { compileSelector } from '../../lib/broker/memory/selector.js';

const SEEDED = { seed: 20270104, numRuns: 500 };
const value = { name: 'Zoë', lines: [1, 2] };
const json = JSON.stringify(value);

function decode(
  body: Buffer | string,
  contentType?: string,
  form: BodyForm = 'untyped',
  format?: BodyFormat,
) {
  return decodeBody({ body: Buffer.from(body), form, headers: { 'content-type': contentType } }, format);
}

describe('a body as real producers write it', () => {
  it.each<[string, Buffer | string, string | undefined, BodyForm?]>([
    ['a byte-order mark', `\uFEFF${json}`, 'application/json'],
    ['a byte-order mark and no type', `\uFEFF${json}`, undefined, 'text'],
    [
      'CRLF and leading space',
      ` \r\n${JSON.stringify(value, null, 2).replaceAll('\n', '\r\n')}\r\n`,
      undefined,
    ],
    ['ISO-8859-1', Buffer.from(json, 'latin1'), 'application/json; charset=ISO-8859-1', 'bytes'],
    ['a quoted charset', Buffer.from(json, 'latin1'), 'application/json;CHARSET="windows-1252"'],
    [
      'UTF-16 from Java',
      Buffer.from(`\uFEFF${json}`, 'utf16le').swap16(),
      'application/json;charset=UTF-16',
      'bytes',
    ],
    ['UTF-16 from .NET', Buffer.from(json, 'utf16le'), 'application/json; charset=utf-16'],
    ['UTF-16 with only its mark', Buffer.from(`\uFEFF${json}`, 'utf16le'), 'application/json'],
    ['UTF-16 with its mark and no type', Buffer.from(`\uFEFF${json}`, 'utf16le'), undefined, 'bytes'],
    ['a text that the broker has decoded', json, 'application/json; charset=ISO-8859-1', 'text'],
    ['capitals', json, ' Application/JSON '],
    ['a vendor type', json, 'application/vnd.x+json'],
    ['JSON as bytes', json, undefined, 'bytes'],
  ])('gives the same value with %s', (...[, body, contentType, form]) => {
    expect(decode(body, contentType, form)).toEqual(value);
  });

  it('keeps 64-bit integers exact, and other numbers numbers', () => {
    expect(
      decode('[9223372036854775807,-9007199254740993.0,9007199254740991,1.5e300,0.1234567890123456789]'),
    ).toEqual([2n ** 63n - 1n, -(2n ** 53n) - 1n, 2 ** 53 - 1, 1.5e300, 0.12345678901234568]);
  });

  it.each(['1', '9223372036854775807'])('keeps a __proto__ key as data beside the number %s', (id) => {
    const body: any = decode(`{"__proto__": {"admin": true}, "id": ${id}}`);

    expect(body.admin).toBeUndefined();
    expect(Object.keys(body)).toEqual(['__proto__', 'id']);
  });

  it('is text or bytes unless it is a JSON object or array', () => {
    expect(['42', '[INFO] started', '<a/>'].map((text) => decode(text))).toEqual([
      '42',
      '[INFO] started',
      '<a/>',
    ]);
    expect(decode(Buffer.from([0xff, 0, 1]))).toEqual(Buffer.from([0xff, 0, 1]));
    expect([
      decode('42', undefined, 'text', 'json'),
      decode(json, 'application/json', 'text', 'text'),
    ]).toEqual([42, json]);
  });

  it.each<[Buffer | string, string, RegExp]>([
    [Buffer.from(json, 'latin1'), 'application/json', /not valid utf-8/],
    [json, 'text/plain; charset=martian', /martian/],
    [
      '['.repeat(LIMITS.jsonDepth + 1) + ']'.repeat(LIMITS.jsonDepth + 1),
      'application/json',
      /nested more than/,
    ],
    ['', 'application/json', /JSON/],
  ])('is refused with the cause if it has no one meaning (%#)', (body, contentType, message) => {
    expect(() => decode(body, contentType)).toThrow(message);
  });
});

describe('for any input', () => {
  const bodies = fc.oneof(
    // A double that is written as a long integer can't be told from one, and comes back as a bigint.
    fc
      .jsonValue()
      .map((any) => JSON.stringify(any))
      .filter((text) => !/\d{16}(?![\d.e])/.test(text.replace(/\.\d+/g, '')))
      .map((text) => JSON.parse(text)),
    fc.string({ unit: 'binary' }),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.record(
      { id: fc.bigInt({ min: 2n ** 53n, max: 2n ** 64n }), text: fc.string({ unit: 'binary' }) },
      { noNullPrototype: true },
    ),
  );

  it('a body survives the round trip', () => {
    const roundTrip = fc.property(bodies, (body) => {
      const encoded = encodeBody(body, undefined);
      expect(decode(encoded.body, encoded.contentType, encoded.form)).toEqual(body);
    });
    fc.assert(roundTrip, SEEDED);
  });

  it('a destination names one place, or is refused', () => {
    const pieces = fc.array(
      fc.constantFrom('/', 'queue', 'topic', ':', 'a', ',', '*', '>', ' ', '\n', '\0', '.', '?'),
    );
    const oneName = fc.property(pieces, (parts) => {
      let name: string;
      try {
        ({ name } = parseAddress(parts.join('')));
      } catch (error) {
        return error instanceof RangeError;
      }
      return !/[,>?\n\0]/.test(name);
    });
    fc.assert(oneName, SEEDED);
  });

  it('a selector gives a boolean, or is refused with a syntax error', () => {
    const words = [
      'a',
      "'x'",
      '1',
      '=',
      '<',
      '(',
      ')',
      'AND',
      'OR',
      'NOT',
      'IN',
      'LIKE',
      'IS',
      'NULL',
      'BETWEEN',
      ',',
      '-',
      "'",
    ];
    const total = fc.property(fc.array(fc.constantFrom(...words), { minLength: 1 }), (parts) => {
      let selects;
      try {
        selects = compileSelector(parts.join(' '));
      } catch (error) {
        return (error as Error).name === 'SyntaxError';
      }
      return typeof selects({ a: 'x' }) === 'boolean';
    });
    fc.assert(total, SEEDED);
  });
});
