import type { BrokerSettings } from '../../../lib/broker/broker-settings.js';
import type {
  Broker,
  BrokerStatus,
  Delivery,
  Source,
  Subscription,
  SubscriptionRequest,
  SubscriptionState,
} from '../../../lib/broker/broker.js';
import { MemoryBroker } from '../../../lib/broker/memory/memory-broker.js';
import { StompBroker } from '../../../lib/broker/stomp/stomp-broker.js';
import type { Address } from '../../../lib/message/address.js';
import type { OutgoingMessage } from '../../../lib/message/message.js';
import { TcpProxy } from '../../support/tcp-proxy.js';
import { uniqueName } from '../../support/unique-name.js';
import { until } from '../../support/until.js';

const cleanups: (() => unknown)[] = [];

/** Runs after the present test, last in first out. */
export function afterTest(cleanup: () => unknown): void {
  cleanups.push(cleanup);
}

afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
}, 30_000);

export const queue = (prefix?: string) => ({ kind: 'queue', name: uniqueName(prefix) }) as const;
export const topic = (prefix?: string) => ({ kind: 'topic', name: uniqueName(prefix) }) as const;
export const range = (count: number): string[] => Array.from({ length: count }, (_, index) => String(index));

export function message(
  destination: Address,
  body: string | Buffer,
  more: Partial<OutgoingMessage> = {},
): OutgoingMessage {
  const form = typeof body === 'string' ? 'text' : 'bytes';
  return {
    broker: 'default',
    destination,
    headers: {},
    body: Buffer.from(body),
    form,
    persistent: true,
    ...more,
  };
}

export function sendAll(broker: Broker, to: Address, bodies: (string | Buffer)[]): Promise<unknown> {
  return Promise.all(bodies.map((body) => broker.send(message(to, body))));
}

export function createBroker(url: BrokerSettings['url'], more: Partial<BrokerSettings> = {}): Broker {
  const settings = {
    name: 'default',
    url,
    heartbeat: 10_000,
    connectTimeout: 20_000,
    sendTimeout: 45_000,
    ...more,
  };
  const broker = MemoryBroker.serves(url) ? new MemoryBroker(settings) : new StompBroker(settings);
  afterTest(() => broker.close());
  return broker;
}

export async function connect(
  url: BrokerSettings['url'],
  more?: Partial<BrokerSettings>,
): Promise<Broker & { changes: BrokerStatus[] }> {
  const broker = Object.assign(createBroker(url, more), { changes: [] as BrokerStatus[] });
  await broker.start((status) => broker.changes.push(status));
  return broker;
}

export async function proxyTo({ host, port }: { host: string; port: number }): Promise<TcpProxy> {
  const proxy = await TcpProxy.start(host, port);
  afterTest(() => proxy.close());
  return proxy;
}

type Options = Partial<SubscriptionRequest> & { ack?: boolean };

/** A subscription that records what it hears. */
export class Inbox {
  readonly deliveries: Delivery[] = [];
  readonly states: SubscriptionState[] = [];
  readonly subscription: Subscription;

  constructor(broker: Broker, source: Source, { ack = true, ...request }: Options = {}) {
    this.subscription = broker.subscribe(
      { source, prefetch: 500, ...request },
      {
        onState: (state) => void this.states.push(state),
        onDelivery: (delivery) => {
          this.deliveries.push(delivery);
          if (ack) delivery.ack();
        },
      },
    );
  }

  get bodies(): string[] {
    return this.deliveries.map(({ body }) => body.toString());
  }

  get state(): any {
    return this.states.at(-1);
  }

  async received(count: number, timeout?: number): Promise<Delivery[]> {
    await until(() => this.deliveries.length >= count, { timeout }).catch(() => {
      const states = this.states.map((state) => ('cause' in state ? state.cause.message : state.state));
      throw new Error(`Only ${this.deliveries.length} of ${count} messages arrived. States: ${states}`);
    });
    return this.deliveries;
  }

  /** Every body before the last message, which `send` must put on the same queue. */
  async upToSentinel(broker: Broker, to: Address): Promise<string[]> {
    const sentinel = uniqueName('sentinel');
    await broker.send(message(to, sentinel));
    await until(() => this.deliveries.at(-1)?.body.toString() === sentinel);
    return this.bodies.filter((body) => !body.startsWith('sentinel'));
  }

  close(): Promise<void> {
    return this.subscription.close();
  }
}

export async function listen(broker: Broker, source: Source, options?: Options): Promise<Inbox> {
  const inbox = new Inbox(broker, source, options);
  const first = await until(() => inbox.states[0]);
  if (first.state === 'down') throw first.cause;
  return inbox;
}

/** Takes all that is on a queue. */
export async function drain(broker: Broker, from: Address): Promise<string[]> {
  const inbox = await listen(broker, from);
  const bodies = await inbox.upToSentinel(broker, from);
  await inbox.close();
  return bodies;
}
