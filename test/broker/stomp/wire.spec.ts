import fc from 'fast-check';
import { Writable } from 'node:stream';
import { fromJavaUtf8, toJavaUtf8 } from '../../../lib/broker/stomp/dialects/java-utf8.js';
import { FrameReader } from '../../../lib/broker/stomp/wire/frame-reader.js';
import { FrameWriter } from '../../../lib/broker/stomp/wire/frame-writer.js';
import type { Frame } from '../../../lib/broker/stomp/wire/frame.js';

const seeded = { seed: 61613, numRuns: 300 };
const piece = fc.oneof(
  fc.constantFrom('\\', '\\n', ':', '\r', '\n', '\0', ' ', '__proto__'),
  fc.string({ unit: 'binary', maxLength: 3 }),
);
const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(''));
const cuts = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

function read(bytes: Buffer, sizes = [bytes.length]) {
  const frames: Frame[] = [];
  const reading = new FrameReader((frame) => frames.push(frame));
  for (let at = 0, turn = 0; at < bytes.length;) {
    reading.push(Buffer.from(bytes.subarray(at, (at += sizes[turn++ % sizes.length]!))));
  }
  return frames.map(({ command, headers, body }) => ({ command, headers: Object.entries(headers), body }));
}

describe('frames', () => {
  it('are read as they were written, wherever the stream is cut', () => {
    const headers = fc.uniqueArray(fc.tuple(text, text), { selector: ([name]) => name, maxLength: 6 });
    const frames = fc.array(fc.tuple(headers, fc.uint8Array(), fc.boolean()), { maxLength: 6 });
    fc.assert(
      fc.property(frames, cuts, (given, sizes) => {
        const written: Buffer[] = [];
        const writer = new FrameWriter(
          new Writable({ write: (chunk, _, done) => (written.push(chunk), done()) }),
        );
        const expected = given.map(([entries, bytes, beat]) => {
          const body = Buffer.from(bytes);
          const own = body.includes(0) ? { 'content-length': String(body.length) } : {};
          const headers = Object.fromEntries(entries);
          writer.frame('SEND', own).end({ headers, body });
          writer.flush();
          if (beat) writer.heartbeat();
          return { command: 'SEND', headers: Object.entries({ ...own, ...headers }), body };
        });
        expect(read(Buffer.concat(written), sizes)).toEqual(expected);
      }),
      seeded,
    );
  });

  it('are read alike from any bytes, however they are cut', () => {
    const noise = fc.constantFrom(
      '\n',
      '\r',
      '\0',
      ':',
      '\\',
      'A',
      'é',
      'content-length:',
      '2',
      '-1',
      '\n\n',
    );
    fc.assert(
      fc.property(fc.array(noise, { maxLength: 80, size: 'max' }), cuts, (pieces, sizes) => {
        const bytes = Buffer.from(pieces.join(''));
        expect(read(bytes, sizes)).toEqual(read(bytes));
        expect(read(bytes, [1])).toEqual(read(bytes));
      }),
      { ...seeded, numRuns: 1000 },
    );
  });

  it.each([
    ['CRLF', '\r\nMESSAGE\r\na:1\r\n\r\nx\0', [['a', '1']]],
    ['a repeated header', 'MESSAGE\na:1\na:2\n\nx\0', [['a', '1']]],
    ['an unknown escape', 'MESSAGE\na:C\\temp\\\n\nx\0', [['a', 'C\\temp\\']]],
    ['a line with no colon', 'MESSAGE\nodd\na:b:c\n\nx\0', [['a', 'b:c']]],
    ['a length that is no number', 'MESSAGE\ncontent-length:-1\n\nx\0', [['content-length', '-1']]],
    ['a wrong length', 'MESSAGE\ncontent-length:0\n\nx\0', [['content-length', '0']]],
  ])('survive %s', (_, frame, headers) => {
    expect(read(Buffer.from(frame), [1])).toEqual([{ command: 'MESSAGE', headers, body: Buffer.from('x') }]);
  });

  it('keep a NUL in a text if a line feed ends each, wherever the stream is cut', () => {
    const bodies: string[] = [];
    const reader = new FrameReader(({ body }) => bodies.push(String(body)));
    reader.endsInNewline = true;
    for (const byte of Buffer.from('MESSAGE\n\n\0a\0b\0\0\nMESSAGE\n\n\0\n')) reader.push(Buffer.of(byte));
    expect(bodies).toEqual(['\0a\0b\0', '']);
  });

  // Work that grew with the square of the size would take hours.
  it.each([
    ['a body with a length', `content-length:20000000\n\n${'x'.repeat(20_000_000)}`, 20_000_000],
    ['a body with none', `\n${'x'.repeat(20_000_000)}`, 20_000_000],
    ['a header', `a:${'x'.repeat(20_000_000)}\n\n`, 0],
    ['lines with no colon', `${'x\n'.repeat(2_000_000)}\n`, 0],
  ])('take linear time for %s of megabytes, in small pieces', (_, rest, length) => {
    expect(read(Buffer.from(`MESSAGE\n${rest}\0`), [100]).map(({ body }) => body.length)).toEqual([length]);
  });

  it('keep a NUL and a line feed in a text, if no frame follows them', () => {
    const bodies: string[] = [];
    const reader = new FrameReader(({ body }) => bodies.push(String(body)));
    reader.endsInNewline = true;
    reader.push(Buffer.from('MESSAGE\n\na\0\nMESS\0\n\0\n\nRECEIPT\n\n\0\nMESS'));
    expect(bodies).toEqual(['a\0\nMESS\0\n', '']);
  });

  it('are refused once they are endless', () => {
    const reader = () => new FrameReader(() => {}, { head: 100, frame: 1000 });
    expect(() => reader().push(Buffer.alloc(101, 'x'))).toThrow(/frame of over/);
    expect(() => reader().push(Buffer.from(`MESSAGE\n\n${'x'.repeat(1000)}`))).toThrow(/frame of over/);
  });
});

describe("Java's UTF-8", () => {
  it('converts to the real one and back', () => {
    const javaBytes = (unit: number) =>
      unit === 0
        ? [0xc0, 0x80]
        : unit >= 0x800
          ? [0xe0 | (unit >> 12), 0x80 | ((unit >> 6) & 0x3f), 0x80 | (unit & 0x3f)]
          : [...Buffer.from(String.fromCharCode(unit))];
    fc.assert(
      fc.property(text, (value) => {
        const bytes = Buffer.from(value.split('').flatMap((unit) => javaBytes(unit.charCodeAt(0))));
        expect(fromJavaUtf8(bytes).toString()).toBe(value);
        expect(toJavaUtf8(Buffer.from(value))).toEqual(bytes);
      }),
      seeded,
    );
  });

  it('leaves other bytes as they are', () => {
    const bytes = Buffer.from([0xc0, 0x80, 0xff]);
    expect(fromJavaUtf8(bytes)).toBe(bytes);
  });
});
