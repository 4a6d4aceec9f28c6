import type { Writable } from 'node:stream';
import type { FrameHeaders } from './frame.js';
import { escapeHeader } from './header-codec.js';

/** What a frame carries for a producer. The frame's own headers win over these. */
export interface Payload {
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer;
}

/** Some forty acknowledgements leave without waiting for the turn's end, so that the broker works while we do. */
const LONGEST_TEXT = 3000;
/** Milliseconds. */
const LONGEST_GATHERING = 4;

/**
 * Stands in for stompit's `OutgoingFrameStream`, which makes a stream and three writes of each frame.
 * The frames of one turn of the event loop leave in one write.
 */
export class FrameWriter {
  /** Asked at the end of a turn: whether this many acknowledgements may wait a moment, to leave with more. */
  mayGather: (acks: number) => boolean = () => false;
  /** Text and bodies that precede `text`. */
  private parts: (string | Buffer)[] = [];
  private text = '';
  private acks = 0;
  /** Some other frame is waiting. */
  private urgent = false;
  private scheduled = false;
  private gathering: NodeJS.Timeout | undefined;
  private finished = false;
  private command = '';
  private headers: FrameHeaders = {};

  constructor(private readonly socket: Writable) {}

  /** Begins a frame, which `end` must finish before the next begins. So the writer can play the frame too. */
  frame(command: string, headers: FrameHeaders): this {
    this.command = command;
    this.headers = headers;
    return this;
  }

  /** stompit itself passes nothing, or a callback. */
  end(last?: Payload | (() => void)): void {
    const { command, headers } = this;
    let head = `${command}\n`;
    for (const name in headers) {
      const value = headers[name];
      if (value === undefined) continue;
      head += `${name}:${command === 'CONNECT' ? value : escapeHeader(String(value))}\n`;
    }
    if (typeof last === 'object') {
      for (const name of Object.keys(last.headers)) {
        if (Object.hasOwn(headers, name) && headers[name] !== undefined) continue;
        head += `${escapeHeader(name)}:${escapeHeader(last.headers[name] ?? '')}\n`;
      }
      this.parts.push(`${this.text}${head}\n`, last.body);
      this.text = '';
      this.write('\0');
    } else {
      this.write(`${head}\n\0`);
      last?.();
    }
  }

  heartbeat(): void {
    if (!this.finished && this.socket.writable) this.socket.write('\n');
  }

  readonly flush = (): void => {
    const { socket, parts, text } = this;
    clearTimeout(this.gathering);
    this.gathering = undefined;
    this.parts = [];
    this.text = '';
    this.acks = 0;
    this.urgent = false;
    if (text === '' || !socket.writable) return;
    socket.cork();
    for (const part of parts) socket.write(part);
    socket.write(text);
    socket.uncork();
  };

  finish(): void {
    this.finished = true;
  }

  hasFinished(): boolean {
    return this.finished;
  }

  /** Errors are the socket's, never a frame's, and every version that we speak escapes alike. */
  on(): void {}
  removeListener(): void {}
  setVersion(): void {}

  private write(text: string): void {
    this.text += text;
    if (this.command === 'ACK') this.acks++;
    else this.urgent = true;
    if (this.text.length > LONGEST_TEXT) return this.flush();
    if (!this.scheduled) setImmediate(this.endTurn);
    this.scheduled = true;
  }

  private readonly endTurn = (): void => {
    this.scheduled = false;
    if (this.urgent || this.acks === 0 || !this.mayGather(this.acks)) return this.flush();
    this.gathering ??= setTimeout(this.flush, LONGEST_GATHERING);
  };
}
