import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { BrokerServer } from '../servers/index.js';
import { until } from '../until.js';

type Headers = Record<string, string>;

export interface PeerMessage {
  headers: Headers;
  body: any;
}

const END = 'end of the queue';

/** A bare STOMP client for JSON, which shares no code with the library and so none of its faults. */
export class Peer {
  private readonly awaited = new Map<string, { resolve(): void; reject(error: Error): void }>();
  private readonly inboxes = new Map<string, PeerMessage[]>();
  private receipts = 0;
  private unread = '';
  private failure: Error | undefined;

  private constructor(
    private readonly server: BrokerServer,
    private readonly socket: Socket,
  ) {
    socket.setEncoding('utf8').on('data', (text: string) => {
      // Only the new text is searched, or a large frame would take quadratic time.
      const frames = text.split('\0');
      frames[0] = this.unread + frames[0];
      this.unread = frames.pop()!;
      for (const frame of frames) this.read(frame.trimStart());
    });
    // Artemis drops a client that stays silent for a minute.
    const beat = setInterval(() => socket.write('\n'), 10_000);
    socket.on('error', (error) => (this.failure ??= error));
    socket.on('close', () => {
      clearInterval(beat);
      this.failure ??= new Error('The connection is closed.');
      for (const { reject } of this.awaited.values()) reject(this.failure);
    });
  }

  static async connect(server: BrokerServer): Promise<Peer> {
    const { host, port, login, passcode } = server;
    const socket = connect({ host, port, noDelay: true });
    await once(socket, 'connect');
    const peer = new Peer(server, socket);
    await peer.exchange('CONNECTED', 'CONNECT', { 'accept-version': '1.2', host: '/', login, passcode });
    return peer;
  }

  /** Resolves when the broker has confirmed it. A plain name is a queue. */
  send(destination: string, id: string, body: unknown): Promise<void> {
    const headers = { mdb_id: id, persistent: 'true', 'content-type': 'application/json' };
    return this.request('SEND', { ...this.route(destination), ...headers }, JSON.stringify(body));
  }

  /** Sends `{ n }` for each number. */
  async sendEach(destination: string, numbers: number[]): Promise<void> {
    await Promise.all(numbers.map((n) => this.send(destination, `message-${n}`, { n })));
  }

  /** The list grows as messages arrive. With `client`, they are held and never acknowledged. */
  async collect(queue: string, ack: 'auto' | 'client' = 'auto'): Promise<PeerMessage[]> {
    if (!this.inboxes.has(queue)) {
      this.inboxes.set(queue, []);
      await this.request('SUBSCRIBE', {
        ...this.route(queue),
        'subscription-type': 'ANYCAST',
        id: queue,
        ack,
      });
    }
    return this.inboxes.get(queue)!;
  }

  /** All that has reached the queue up to now. */
  async drain(queue: string): Promise<PeerMessage[]> {
    const inbox = await this.collect(queue);
    await this.send(queue, 'end', END);
    await until(() => inbox.some(({ body }) => body === END));
    const end = inbox.findIndex(({ body }) => body === END);
    inbox.splice(end, 1);
    return [...inbox];
  }

  /** Takes over after a restart of the broker, with all that this one has collected. */
  async successor(): Promise<Peer> {
    const peer = await Peer.connect(this.server);
    for (const [queue, inbox] of this.inboxes) (await peer.collect(queue)).unshift(...inbox);
    return peer;
  }

  close(): void {
    this.socket.destroy();
  }

  private route(destination: string): Headers {
    const topic = /^\/topic\/(.*)/.exec(destination)?.[1];
    if (this.server.family !== 'artemis')
      return { destination: topic ? destination : `/queue/${destination}` };
    return { destination: topic ?? destination, 'destination-type': topic ? 'MULTICAST' : 'ANYCAST' };
  }

  private request(command: string, headers: Headers, body?: string): Promise<void> {
    const receipt = String(++this.receipts);
    return this.exchange(receipt, command, { ...headers, receipt }, body);
  }

  private exchange(answer: string, command: string, headers: Headers, body = ''): Promise<void> {
    if (this.failure) return Promise.reject(this.failure);
    const lines = Object.entries(headers).map(([name, value]) => `${name}:${value}\n`);
    this.socket.write(`${command}\n${lines.join('')}\n${body}\0`);
    return new Promise((resolve, reject) => this.awaited.set(answer, { resolve, reject }));
  }

  private read(frame: string): void {
    const split = frame.indexOf('\n\n');
    const [command, ...lines] = frame.slice(0, split).split('\n');
    const headers: Headers = Object.fromEntries(lines.reverse().map((line) => line.split(/:(.*)/)));
    if (command === 'ERROR') return void this.socket.destroy(new Error(frame));
    if (command === 'MESSAGE')
      return void this.inboxes
        .get(headers.subscription)!
        .push({ headers, body: JSON.parse(frame.slice(split)) });
    const answer = headers['receipt-id'] ?? command;
    this.awaited.get(answer)?.resolve();
    this.awaited.delete(answer);
  }
}
