import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { createServer as createTlsServer, type TlsOptions } from 'node:tls';
import { FrameReader } from '../../../lib/broker/stomp/wire/frame-reader.js';
import type { Frame } from '../../../lib/broker/stomp/wire/frame.js';
import { until } from '../../support/until.js';
import { afterTest } from './harness.js';

export type HeardFrame = Frame & { socket: Socket };

/** A STOMP server on loopback that accepts everything, unless a test scripts it otherwise. */
export class FakeBroker {
  readonly frames: HeardFrame[] = [];
  readonly sockets: Socket[] = [];
  /** The header lines of CONNECTED. */
  greeting = 'version:1.2\nserver:fake/1\n';
  /** Returns true for a frame that it has dealt with. */
  script: (frame: HeardFrame) => unknown = () => false;
  port = 0;

  static async start({
    tls,
    host = '127.0.0.1',
  }: { tls?: TlsOptions; host?: string } = {}): Promise<FakeBroker> {
    const fake = new FakeBroker();
    const accept = (socket: Socket) => fake.accept(socket);
    const server = tls ? createTlsServer(tls, accept) : createServer(accept);
    await once(server.listen(0, host), 'listening');
    fake.port = (server.address() as AddressInfo).port;
    afterTest(() => {
      server.close();
      fake.sockets.forEach((socket) => socket.destroy());
    });
    return fake;
  }

  get url(): string {
    return `stomp://127.0.0.1:${this.port}`;
  }

  heard(command: string): HeardFrame[] {
    return this.frames.filter((frame) => frame.command === command);
  }

  async hears(command: string, count = 1): Promise<HeardFrame> {
    return until(() => this.heard(command)[count - 1]);
  }

  /** The socket of the latest subscription. */
  get subscriber(): Socket {
    return this.heard('SUBSCRIBE').at(-1)!.socket;
  }

  private accept(socket: Socket): void {
    this.sockets.push(socket);
    const reader = new FrameReader((read) => {
      if (!socket.writable) return;
      const frame = { ...read, socket };
      this.frames.push(frame);
      if (this.script(frame)) return;
      if (frame.command === 'CONNECT') socket.write(`CONNECTED\n${this.greeting}\n\0`);
      else if (frame.headers.receipt) socket.write(`RECEIPT\nreceipt-id:${frame.headers.receipt}\n\n\0`);
    });
    socket
      .setNoDelay()
      .on('error', () => {})
      .on('data', (chunk) => reader.push(chunk));
  }
}

export function messageFrame(id: string, body: string, headerLines = ''): string {
  return `MESSAGE\nsubscription:main\nmessage-id:${id}\nack:${id}\n${headerLines}\n${body}\0\n`;
}

export function errorFrame(summary: string, body = ''): string {
  return `ERROR\nmessage:${summary}\ncontent-type:text/plain\ncontent-length:${body.length}\n\n${body}\0`;
}
