import type { Socket } from 'node:net';
import stompit from 'stompit';
import { FrameReader } from '../wire/frame-reader.js';
import type { FrameWriter } from '../wire/frame-writer.js';
import type { Frame, FrameHeaders } from '../wire/frame.js';

/** The part of stompit's `Client` that we use, as it is once its frames go through a `FrameWriter`. */
export interface StompitClient {
  /** Of the CONNECTED frame. */
  readonly headers: FrameHeaders;
  readonly reader: FrameReader;
  connect(headers: FrameHeaders): void;
  sendFrame(command: string, headers: FrameHeaders, options?: { onReceipt: () => void }): FrameWriter;
  disconnect(): void;
  destroy(error?: Error): void;
  setHeartbeat(intervals: [number, number]): void;
  on(event: 'connect' | 'end' | 'error', listener: (error?: Error) => void): void;
}

type FrameHandler = (this: StompitClient, frame: object, done: () => void) => void;

interface Internals extends StompitClient {
  readonly _commandHandlers: Record<string, FrameHandler>;
}

/**
 * A `Client` that runs the session (handshake, receipts, disconnection) over our own reader and writer.
 * Its own parser is slow, and there are valid messages that make it throw or drop the connection.
 * MESSAGE and ERROR frames, which it mishandles too, go straight to `onFrame`.
 */
export function createClient(
  socket: Socket,
  writer: FrameWriter,
  onFrame: (frame: Frame) => void,
): StompitClient {
  const client = new stompit.Client(socket, { outgoingFrameStream: writer as never }) as unknown as Internals;
  socket.unpipe();

  const ignore = (): void => {};
  const readEmptyBody = (callback: (isEmpty: boolean) => void): void => callback(true);
  const reader = new FrameReader((frame) => {
    const { command, headers } = frame;
    if (socket.destroyed) return;
    if (command === 'MESSAGE' || command === 'ERROR') return onFrame(frame);
    const handlers = client._commandHandlers;
    const handler = Object.hasOwn(handlers, command) ? handlers[command] : undefined;
    if (!handler) throw new Error("the answer is not STOMP. Check that the port is the broker's STOMP port");
    handler.call(client, { headers, readEmptyBody }, ignore);
  });

  socket.on('data', (chunk: Buffer) => {
    try {
      reader.push(chunk);
    } catch (error) {
      client.destroy(error instanceof Error ? error : new Error(String(error)));
    }
  });
  // stompit misses a close that comes with no error. Once it has ended, this does nothing.
  const onClose = (): void => client.destroy(new Error('the connection was closed'));
  socket.on('end', onClose).on('close', onClose).resume();
  return Object.assign(client, { reader });
}
