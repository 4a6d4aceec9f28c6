import { CR, type Frame, type FrameHeaders, LF, NUL } from './frame.js';
import { parseHead } from './header-codec.js';

/**
 * Far above what we accept, and what brokers do by default. An oversized message has to be read whole to
 * become a dead message: refusing it here would cost the connection at every redelivery.
 */
const LONGEST = { head: 64 * 1024 * 1024, frame: 1024 * 1024 * 1024 };
const COMMANDS = ['MESSAGE\n', 'RECEIPT\n', 'ERROR\n'].map((line) => Buffer.from(line));
const DIGITS = /^\s*\d+\s*$/;

interface Head {
  readonly command: string;
  readonly headers: FrameHeaders;
  /** Where the body starts, counted from the start of the frame. */
  readonly length: number;
  contentLength: number | undefined;
}

/** Cuts a stream of bytes into frames, in time that is linear however the stream is cut. */
export class FrameReader {
  /** Whether a line feed follows every frame, so that a NUL without one is part of a text. */
  endsInNewline = false;
  /** The start of an unfinished frame, in a buffer that has room to spare. */
  private rest: Buffer | undefined;
  private restLength = 0;
  private head: Head | undefined;
  /** How far the unfinished frame has been searched for the end of its head or body. */
  private searched = 0;

  constructor(
    private readonly onFrame: (frame: Frame) => void,
    private readonly longest = LONGEST,
  ) {}

  /** Bodies are views of `chunk`, so the caller must not reuse it. */
  push(chunk: Buffer): void {
    const bytes = this.rest ? this.append(this.rest, chunk) : chunk;
    let start = 0;
    for (;;) {
      // Heart-beats and padding.
      while (start < bytes.length && (bytes[start] === LF || bytes[start] === CR)) start++;
      const frame = start < bytes.length ? this.read(bytes, start) : undefined;
      if (!frame) break;
      start += frame.size;
      this.onFrame(frame);
    }
    this.restLength = bytes.length - start;
    if (this.restLength === 0) this.rest = undefined;
    else if (start > 0 || !this.rest) this.rest = bytes.subarray(start);
    if (this.restLength > (this.head ? this.longest.frame : this.longest.head)) {
      throw new RangeError(`the broker sent a frame of over ${this.restLength} bytes. Remove that message`);
    }
  }

  private append(rest: Buffer, chunk: Buffer): Buffer {
    const length = this.restLength + chunk.length;
    if (length > rest.length) {
      this.rest = Buffer.allocUnsafe(length + this.restLength);
      rest.copy(this.rest, 0, 0, this.restLength);
      rest = this.rest;
    }
    chunk.copy(rest, this.restLength);
    return rest.subarray(0, length);
  }

  private read(bytes: Buffer, start: number): Frame | undefined {
    const head = (this.head ??= this.readHead(bytes, start));
    const end = head ? this.endOfBody(bytes, start, head) : -1;
    if (!head || end < 0) return undefined;
    this.head = undefined;
    this.searched = 0;
    const body = bytes.subarray(start + head.length, end);
    return { command: head.command, headers: head.headers, body, size: end + 1 - start };
  }

  private readHead(bytes: Buffer, start: number): Head | undefined {
    for (let at = start + this.searched; at < bytes.length; at++) {
      if (bytes[at] !== LF) continue;
      const blankLine = bytes[at - 1] === CR ? at - 1 : at;
      if (bytes[blankLine - 1] !== LF) continue;

      const { command, headers } = parseHead(bytes.toString('utf8', start, blankLine));
      const declared = headers['content-length'];
      const contentLength = declared !== undefined && DIGITS.test(declared) ? Number(declared) : undefined;
      this.searched = at + 1 - start;
      return { command, headers, length: this.searched, contentLength };
    }
    this.searched = bytes.length - start;
    return undefined;
  }

  private endOfBody(bytes: Buffer, start: number, head: Head): number {
    if (head.contentLength !== undefined) {
      const end = start + head.length + head.contentLength;
      if (end >= bytes.length) return -1;
      if (bytes[end] === NUL) return end;
      // ActiveMQ writes a JMS property of that name as it is, whatever the length of the text.
      head.contentLength = undefined;
    }
    let end = bytes.indexOf(NUL, start + this.searched);
    while (end >= 0 && this.endsInNewline && !endsFrame(bytes, end)) end = bytes.indexOf(NUL, end + 1);
    // A NUL that came last has to be looked at again.
    this.searched = Math.max(bytes.length - 1 - start, head.length);
    return end;
  }
}

/** Whether a line feed follows this NUL, and then the next frame as far as it has arrived. */
function endsFrame(bytes: Buffer, nul: number): boolean {
  let next = nul + 1;
  while (bytes[next] === LF) next++;
  const follows = (command: Buffer): boolean =>
    command.every((byte, at) => (bytes[next + at] ?? byte) === byte);
  return next > nul + 1 && COMMANDS.some(follows);
}
