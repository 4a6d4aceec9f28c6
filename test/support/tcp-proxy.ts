import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

type Side = 'client' | 'server';

export interface CutOptions {
  /** Whose bytes to watch. Default: the client's. */
  from?: Side;
  /** Pass the matching bytes on first, so that they take effect and only the answer is lost. */
  deliver?: boolean;
}

interface Trap extends Required<CutOptions> {
  pattern: string | RegExp;
  sprung(): void;
}

type Link = Record<Side, Socket>;

/** How much of the earlier traffic a pattern sees, so that it matches across chunks. */
const LOOK_BEHIND = 1024;

/** Stands between a client and a server on loopback, and fails the way networks do. */
export class TcpProxy {
  readonly host = '127.0.0.1';
  port = 0;
  /** Milliseconds added to each direction. */
  delay = 0;
  /** How many connections clients have made, refused ones included. */
  attempts = 0;

  private readonly listener = createServer({ allowHalfOpen: true, noDelay: true }, (s) => this.accept(s));
  private readonly links = new Set<Link>();
  private readonly traps = new Map<Trap, WeakMap<Socket, string>>();
  private refusing = false;
  private stalled?: Promise<void>;
  private release?: () => void;

  private constructor(private readonly target: { host: string; port: number }) {}

  static async start(host: string, port: number): Promise<TcpProxy> {
    const proxy = new TcpProxy({ host, port });
    await once(proxy.listener.listen(0, proxy.host), 'listening');
    proxy.port = (proxy.listener.address() as AddressInfo).port;
    return proxy;
  }

  get connections(): number {
    return this.links.size;
  }

  /** The server's URL, pointed at this proxy. */
  reroute(url: string): string {
    return Object.assign(new URL(url), { host: `${this.host}:${this.port}` }).href;
  }

  /** Drops every open connection, and whatever was in flight. New ones are still accepted. */
  cut(): void {
    for (const link of this.links) this.drop(link);
  }

  /** Drops the next connection that carries the pattern (bytes read as Latin-1), once. */
  cutOn(pattern: string | RegExp, { from = 'client', deliver = false }: CutOptions = {}): Promise<void> {
    return new Promise((sprung) => this.traps.set({ pattern, from, deliver, sprung }, new WeakMap()));
  }

  /** Holds back all traffic, closes included, while the connections stay open. */
  stall(): void {
    this.stalled ??= new Promise((resolve) => (this.release = resolve));
  }

  resume(): void {
    this.stalled = undefined;
    this.release?.();
  }

  /** Resets new connections as they come. */
  refuse(refusing = true): void {
    this.refusing = refusing;
  }

  /** Sends each client a FIN, and goes on passing what it writes. */
  halfClose(): void {
    for (const { client } of this.links) client.end();
  }

  async close(): Promise<void> {
    this.cut();
    this.resume();
    await new Promise((resolve) => this.listener.close(resolve));
  }

  private accept(client: Socket): void {
    this.attempts++;
    if (this.refusing) return void client.on('error', () => {}).resetAndDestroy();
    const link = { client, server: connect({ ...this.target, allowHalfOpen: true, noDelay: true }) };
    this.links.add(link);
    this.forward(link, 'client', link.server);
    this.forward(link, 'server', link.client);
  }

  private forward(link: Link, from: Side, to: Socket): void {
    const source = link[from];
    let queue = Promise.resolve();
    const inOrder = (step: () => void): void => {
      const latency = this.delay && sleep(this.delay);
      queue = queue.then(async () => {
        await latency;
        await this.stalled;
        if (this.links.has(link)) step();
      });
    };
    source.on('data', (chunk: Buffer) => {
      // Unread bytes stay in the kernel, so that a stalled sender meets backpressure.
      if (this.stalled) source.pause();
      inOrder(() => this.pass(link, from, to, chunk));
    });
    to.on('drain', () => source.resume());
    source.on('end', () => inOrder(() => to.end()));
    source.on('error', () => {});
    source.on('close', () => inOrder(() => to.end(() => this.drop(link))));
  }

  private pass(link: Link, from: Side, to: Socket, chunk: Buffer): void {
    const source = link[from];
    const trap = this.trapFor(from, source, chunk);
    if (trap) {
      this.traps.delete(trap);
      this.links.delete(link);
      source.destroy();
      // A FIN, because a reset could overtake the bytes.
      if (trap.deliver) to.end(chunk).resume().unref();
      else to.destroy();
      trap.sprung();
    } else if (!to.writable || to.write(chunk)) source.resume();
    else source.pause();
  }

  private trapFor(from: Side, source: Socket, chunk: Buffer): Trap | undefined {
    for (const [trap, tails] of this.traps) {
      if (trap.from !== from) continue;
      const text = (tails.get(source) ?? '') + chunk.toString('latin1');
      if (typeof trap.pattern === 'string' ? text.includes(trap.pattern) : trap.pattern.test(text))
        return trap;
      tails.set(source, text.slice(-LOOK_BEHIND));
    }
  }

  private drop(link: Link): void {
    this.links.delete(link);
    link.client.destroy();
    link.server.destroy();
  }
}
