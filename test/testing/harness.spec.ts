import type { Provider } from '@nestjs/common';
import { Test, type TestingModule } from '@nestjs/testing';
import {
  HandlerTimeoutError,
  MessageDrivenContainer,
  MessageDrivenModule,
  type MessageDrivenModuleOptions,
  MessageProducer,
  NonRetryableError,
  RequestTimeoutError,
} from 'nestjs-message-driven';
import { MessageDrivenHarness, MessageDrivenTestingModule } from 'nestjs-message-driven/testing';
import { setTimeout as sleep } from 'node:timers/promises';
import { DataSource } from 'typeorm';
import { bean } from '../support/application.js';

const HOUR = 3_600_000;
/** The harness never dials it. */
const url = 'stomp://127.0.0.1:1';

let module: TestingModule | undefined;
let dataSource: DataSource | undefined;

afterEach(async () => {
  await module?.close();
  await dataSource?.destroy();
  module = dataSource = undefined;
});

async function compile(providers: Provider[], options: Partial<MessageDrivenModuleOptions> = {}) {
  module = await Test.createTestingModule({
    imports: [MessageDrivenModule.forRoot({ url, ...options }), MessageDrivenTestingModule],
    providers,
  }).compile();
  module.useLogger(false);
  return Object.assign(module.get(MessageDrivenHarness), { patience: 40_000 });
}

const failTwice = (_body, { attempt }) => {
  if (attempt < 3) throw new Error('not yet');
  return 'done';
};
const bodies = (records: { body: unknown }[]) => records.map(({ body }) => body);

describe.each(['no data source', 'sqljs'])('the harness with %s', (database) => {
  async function start(providers: Provider[], options: Partial<MessageDrivenModuleOptions> = {}) {
    if (database === 'sqljs') dataSource = await new DataSource({ type: 'sqljs' }).initialize();
    const harness = await compile(providers, { dataSource, application: 'test', ...options });
    await module!.init();
    return harness;
  }

  it('gives the outcome, and shows only what the application sent', async () => {
    const harness = await start([
      bean('Orders', { destination: 'orders' }, async (order, _, producer) => {
        await sleep(20);
        await producer.send('invoices', order, { headers: { region: 'eu' } });
      }),
    ]);
    const outcome = await harness.deliver('orders', { total: 5 }, { id: 'a' });
    expect(outcome).toEqual({ status: 'completed', endpoint: 'Orders', id: 'a', attempts: 1 });
    expect(harness.sent()).toMatchObject([
      { destination: 'invoices', body: { total: 5 }, headers: { region: 'eu' } },
    ]);
    expect(harness.sent('/queue/invoices')).toHaveLength(1);
    expect(harness.sent('orders')).toEqual([]);
    harness.clear();
    expect(harness.sent()).toEqual([]);
  });

  it('passes through hours of redelivery to the dead message', async () => {
    const error = new Error('no stock');
    const options = { destination: 'orders', redeliveryAttempts: 3, redeliveryInterval: HOUR };
    const harness = await start([
      bean('Orders', options, async (order, _, producer) => {
        await producer.send('invoices', order);
        throw error;
      }),
    ]);
    const began = harness.now();
    const outcome = await harness.deliver('orders', { total: 5 }, { replyTo: 'answers' });
    expect(outcome).toMatchObject({ status: 'dead', attempts: 4, reason: 'attempts-exhausted' });
    expect(outcome.error).toBe(error);
    expect(Math.round((harness.now() - began) / HOUR)).toBe(3);
    expect(harness.sent('invoices')).toEqual([]);
    expect(harness.dead('Orders')).toMatchObject([
      { destination: 'DLQ.orders', body: { total: 5 }, error: 'no stock', attempts: 4 },
    ]);
    expect(() => harness.dead('Order')).toThrow(/no endpoint "Order".*Orders/);
  });

  it('holds a redelivery until its time', async () => {
    const attempts: number[] = [];
    const harness = await start([
      bean('Orders', { destination: 'orders', redeliveryInterval: [0, HOUR] }, (body, context) => {
        attempts.push(context.attempt);
        failTwice(body, context);
      }),
    ]);
    await harness.send('orders', {});
    await harness.idle();
    expect(attempts).toEqual([1, 2]);
    await harness.advance(HOUR - 60_000);
    expect(attempts).toEqual([1, 2]);
    await harness.advance(60_000);
    expect(attempts).toEqual([1, 2, 3]);
  });

  it('collects messages that are delivered together into one batch', async () => {
    const batches: unknown[] = [];
    const harness = await start([
      bean('Totals', { destination: 'sales', batch: { completionTimeout: HOUR } }, (sales, context) => {
        batches.push([sales, context.completedBy]);
      }),
    ]);
    const began = harness.now();
    const outcomes = await Promise.all([1, 2, 3].map((n) => harness.deliver('sales', { n }, { id: n })));
    expect(outcomes.map(({ id, status }) => id + status)).toEqual(['1completed', '2completed', '3completed']);
    expect(batches).toEqual([[[{ n: 1 }, { n: 2 }, { n: 3 }], 'timeout']]);
    expect(Math.round((harness.now() - began) / HOUR)).toBe(1);
  });

  it('holds the delays of a handler and of the producer, and passes through them', async () => {
    const reminded: unknown[] = [];
    const harness = await start([
      bean('Orders', { destination: 'orders' }, (_, __, producer) =>
        producer.send('reminders', 'late', { delay: 48 * HOUR }),
      ),
      bean('Reminders', { destination: 'reminders' }, (body, { headers }) => {
        reminded.push(body, ...Object.keys(headers).filter((name) => name.includes('test')));
      }),
    ]);
    await harness.deliver('orders', {});
    await module!.get(MessageProducer).send('reminders', 'early', { delay: HOUR });
    await harness.idle();
    expect([reminded, bodies(harness.sent('reminders'))]).toEqual([[], ['late', 'early']]);
    await harness.advance(HOUR - 1);
    expect(reminded).toEqual([]);
    await harness.advance(1);
    expect(reminded).toEqual(['early']);
    await harness.settle();
    expect(reminded).toEqual(['early', 'late']);
  });

  it('is idle only when a chain of slow handlers has ended', async () => {
    const harness = await start([
      bean('Countdown', { destination: 'count' }, async ({ n }, _, producer) => {
        await sleep(5);
        await producer.send(n > 0 ? 'count' : 'done', { n: n - 1 });
      }),
    ]);
    await harness.send('count', { n: 10 });
    await harness.idle();
    expect(bodies(harness.sent('done'))).toEqual([{ n: -1 }]);
  });

  it('follows a message that the endpoint identifies by its body', async () => {
    const harness = await start([bean('Orders', { destination: 'orders', messageId: (order) => order.id })]);
    expect(await harness.deliver('orders', { id: 7 })).toMatchObject({ status: 'completed', id: '7' });
    expect((await harness.deliver('orders', { id: 7 })).status).toBe(dataSource ? 'duplicate' : 'completed');
    expect((await harness.deliver('orders', {})).reason).toBe('unidentifiable');

    const broken = Buffer.from('{"id":');
    expect((await harness.deliver('orders', broken, { contentType: 'application/json' })).reason).toBe(
      'undecodable',
    );
    expect(bodies(harness.dead())).toEqual([{}, broken]);
  });

  it('gives an outcome for each subscriber that selects a message', async () => {
    const harness = await start([
      bean(
        'Audit',
        { destination: '/topic/news', subscription: 'audit', redeliveryInterval: HOUR },
        failTwice,
      ),
      bean('Cache', { destination: '/topic/news', broadcast: true }, () => {
        throw new NonRetryableError('no');
      }),
      bean('Sport', { destination: '/topic/news', subscription: 'sport', selector: "kind = 'sport'" }),
    ]);
    expect(await harness.publish('/topic/news', {})).toMatchObject([
      { endpoint: 'Audit', status: 'completed', attempts: 3 },
      { endpoint: 'Cache', status: 'dead' },
    ]);
    await expect(harness.deliver('/topic/news', {})).rejects.toThrow(/2 endpoints.*publish\(\)/);
  });

  it('passes through the waits of a request', async () => {
    const harness = await start([
      bean('Prices', { destination: 'prices', redeliveryInterval: HOUR }, failTwice),
    ]);
    expect(await harness.request('prices', {}, { timeout: 3 * HOUR })).toBe('done');
    await expect(harness.request('nowhere', {}, { timeout: HOUR })).rejects.toThrow(RequestTimeoutError);
  });

  it('times out a handler when the clock jumps', async () => {
    let started!: () => void;
    const running = new Promise<void>((resolve) => (started = resolve));
    const harness = await start([
      bean(
        'Slow',
        { destination: 'slow', timeout: HOUR, redeliveryAttempts: 0 },
        () => new Promise(() => started()),
      ),
    ]);
    const outcome = harness.deliver('slow', {});
    await running;
    harness.jump(HOUR);
    expect((await outcome).error).toBeInstanceOf(HandlerTimeoutError);
  });

  it('lets a short timeout end a hanging handler by itself', async () => {
    const harness = await start([
      bean('Slow', { destination: 'slow', timeout: 50, redeliveryAttempts: 0 }, () => new Promise(() => {})),
    ]);
    expect((await harness.deliver('slow', {})).error).toBeInstanceOf(HandlerTimeoutError);
  });

  it('replaces every broker, and knows partitions by their plain name', async () => {
    const harness = await start(
      [
        bean('Orders', { destination: 'orders' }, async (order, _, producer) => {
          await producer.send('invoices', order, { broker: 'legacy' });
        }),
      ],
      {
        brokers: { legacy: { url } },
        partitioning: { routes: [], default: 'live', destinations: ['orders', 'invoices'] },
        partition: 'live',
      },
    );
    await harness.deliver('orders', {});
    expect(harness.sent('invoices')).toMatchObject([{ broker: 'legacy', destination: 'invoices.live' }]);
    expect(harness.sent('invoices.live')).toHaveLength(1);
  });

  if (database === 'sqljs') {
    it("waits for what the user's own transaction sent", async () => {
      const received: unknown[] = [];
      const harness = await start([bean('Orders', { destination: 'orders' }, (body) => received.push(body))]);
      const producer = module!.get(MessageProducer);
      await dataSource!.transaction(async () => {
        await producer.send('orders', 'now');
        await producer.send('orders', 'later', { delay: HOUR });
      });
      await harness.idle();
      expect(received).toEqual(['now']);
      await harness.settle();
      expect(received).toEqual(['now', 'later']);
    });
  }
});

describe('a mistake in a test', () => {
  const orders = (options = {}, handle?) => bean('Orders', { destination: 'orders', ...options }, handle);

  it('is named if the module is missing', async () => {
    const builder = Test.createTestingModule({ imports: [MessageDrivenTestingModule] });
    await expect(builder.compile()).rejects.toThrow(/Import MessageDrivenModule\.forRoot/);
  });

  it('is named if the module has not started', async () => {
    const harness = await compile([orders()]);
    await expect(harness.deliver('orders', {})).rejects.toThrow('await module.init()');
    await expect(harness.idle()).rejects.toThrow('await module.init()');
  });

  it('is named if no endpoint takes the message', async () => {
    const harness = await compile([orders({ selector: "region = 'eu'" })]);
    await module!.init();
    await expect(harness.deliver('ordres', {})).rejects.toThrow(
      /No enabled endpoint consumes "ordres".*orders/,
    );
    await expect(harness.deliver('orders', {})).rejects.toThrow(/No selector/);
    await module!.get(MessageDrivenContainer).pause('Orders');
    await expect(harness.deliver('orders', {}, { headers: { region: 'eu' } })).rejects.toThrow(
      '"Orders" is paused',
    );
    await expect(harness.advance(NaN)).rejects.toThrow(RangeError);
  });

  it.each([{ url: 'amqp://broker' }, { brokers: { legacy: { url: 'broker:61613' } } }, { tls: {} }])(
    'is named for %j, which the real module would refuse',
    (options) => expect(compile([], options)).rejects.toThrow("can't use its url"),
  );

  it('is named if a handler never ends', async () => {
    const harness = await compile([orders({}, () => new Promise(() => {}))], { endpointReleaseTimeout: 0 });
    await module!.init();
    harness.patience = 500;
    await expect(harness.deliver('orders', {})).rejects.toThrow('Endpoint "Orders" is still busy');
  });

  it('is named if messages cause each other for ever', async () => {
    const harness = await compile([
      orders({}, (body, _, producer) => producer.send('orders', body, { delay: HOUR })),
    ]);
    await module!.init();
    harness.patience = 200;
    await harness.send('orders', {});
    await expect(harness.settle()).rejects.toThrow('cause each other for ever');
  });
});
