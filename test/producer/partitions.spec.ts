import type { PartitioningOptions } from '../../lib/index.js';
import { bean, closeApplications, sink, startApplication } from '../support/application.js';
import { uniqueName } from '../support/servers/index.js';

const partitioning: PartitioningOptions = {
  routes: [{ partition: 'development', from: ['10.20.0.0/16', 'fd00::/8', ' 192.0.2.7 '] }],
  default: 'production',
  destinations: ['orders', '/queue/invoices', '/topic/news'],
};

afterEach(closeApplications);

async function destinationOf(options: object, source?: string, body: unknown = {}, to = 'orders') {
  const { producer, container } = await startApplication({ url: 'memory://', partitioning, ...options });
  const sent: string[] = [];
  container.on('sent', ({ destination }) => sent.push(destination.name));
  await producer.send(to, body, { source });
  return sent[0];
}

describe('partitions', () => {
  it.each([
    ['10.20.3.4', 'development'],
    ['::ffff:10.20.3.4', 'development'],
    ['::FFFF:a14:304', 'development'],
    [' 10.20.3.4:5120 ', 'development'],
    ['[FD00::1]:443', 'development'],
    ['fd00::1%eth0', 'development'],
    ['192.0.2.7', 'development'],
    ['10.21.0.1', 'production'],
    ['::1', 'production'],
  ])('routes %j to %s', async (source, partition) => {
    expect(await destinationOf({ partition: 'development' }, source)).toBe(`orders.${partition}`);
  });

  it.each(['localhost', '', '10.20.3', '10.20.3.4, 192.0.2.1'])('refuses the source %j', async (source) => {
    await expect(destinationOf({}, source)).rejects.toThrow(/not an IP address/);
  });

  it("sends with no source to the process's own partition, or else the default", async () => {
    expect(await destinationOf({ partition: 'development' })).toBe('orders.development');
    expect(await destinationOf({})).toBe('orders.production');
    expect(await destinationOf({}, 'anything', {}, 'unlisted')).toBe('unlisted');
  });

  it('routes by predicate, to existing queues', async () => {
    const options = {
      partitioning: {
        ...partitioning,
        routes: [{ partition: 'test', when: (body: any, _, source) => body.test || source === 'qa' }],
        queueName: (name: string, partition: string) =>
          partition === 'production' ? name : `${partition}-${name}`,
      },
    };

    expect(await destinationOf(options, undefined, { test: true })).toBe('test-orders');
    expect(await destinationOf(options, 'qa')).toBe('test-orders');
    expect(await destinationOf(options, 'shop')).toBe('orders');
  });

  it('keeps follow-on sends and dead messages inside the partition', async () => {
    const url = `memory://${uniqueName()}`;
    const sinks = [
      'invoices.development',
      'DLQ.orders.development',
      'failed.development',
      'DLQ.feed.development',
    ].map((name) => sink(name));
    await startApplication(
      { url },
      sinks.map(({ provider }) => provider),
    );
    const fail = () => Promise.reject(new Error('no'));
    const application = await startApplication(
      { url, partitioning, partition: 'development', defaults: { redeliveryAttempts: 0 } },
      [
        bean('Orders', { destination: 'orders' }, (body, _, producer) =>
          body === 'bad' ? fail() : producer.send('invoices', body, { source: '203.0.113.1' }),
        ),
        bean('News', { destination: '/topic/news', subscription: 'feed' }, fail),
        bean(
          'Audit',
          { destination: '/topic/news', subscription: 'audit', deadMessageDestination: 'failed' },
          fail,
        ),
      ],
    );

    for (const body of ['good', 'bad']) await application.producer.send('orders', body);
    await application.producer.send('/topic/news', 'news');

    const firsts = await Promise.all(sinks.map(async ({ take }) => (await take(1))[0]));
    expect(firsts.map(({ body }) => body)).toEqual(['good', 'bad', 'news', 'news']);
    expect(firsts[0].headers.mdb_partition).toBe('development');
    expect(application.container.endpoint('Orders')).toMatchObject({
      destination: 'orders.development',
      partition: 'development',
    });
    expect((await application.health()).partition).toBe('development');
  });
});
