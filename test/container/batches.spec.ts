import { Injectable } from '@nestjs/common';
import { type AggregationStrategy, type BatchOptions, NonRetryableError } from '../../lib/index.js';
import { bean, closeApplications, sink, startApplication } from '../support/application.js';
import { closeDatabases, freshDatabase } from '../support/database.js';
import { Gate, range } from '../support/gate.js';
import { describeBrokers, uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';

const NEVER = 600_000;

afterEach(() => closeApplications().then(closeDatabases));

/** Puts `{ n }` for each n below `count` on a queue that no one consumes yet. */
async function backlog(url: string, destination: string, count: number): Promise<void> {
  const { producer, close } = await startApplication({ url });
  await Promise.all(range(count).map((n) => producer.send(destination, { n })));
  await close();
}

describeBrokers('batches', ({ url }) => {
  let destination: string;
  beforeEach(() => void (destination = uniqueName()));

  it('fills a batch of 5,000 from a backlog with no tuning', async () => {
    const sizes: unknown[] = [];
    await backlog(url, destination, 5000);

    const application = await startApplication({ url }, [
      bean(
        'Large',
        { destination, batch: { completionSize: 5000, completionTimeout: 25_000 } },
        (bodies, context) => {
          sizes.push([bodies.length, context.completedBy]);
        },
      ),
    ]);

    await application.settled('Large', 5000);
    expect(sizes).toEqual([[5000, 'size']]);
  });

  it('dead-letters one bad message of 1,000 alone, after few runs', async () => {
    let runs = 0;
    const handled: number[] = [];
    await backlog(url, destination, 1000);

    const options = {
      destination,
      redeliveryInterval: 0,
      batch: { completionSize: 1000, completionTimeout: 20_000 },
    };
    const application = await startApplication({ url }, [
      bean('Split', options, (bodies: { n: number }[]) => {
        runs++;
        if (bodies.some(({ n }) => n === 617)) throw new Error('bad');
        handled.push(...bodies.map(({ n }) => n));
      }),
    ]);

    expect(await application.settled('Split', 1000)).toMatchObject({ completed: 999, dead: 1 });
    expect(handled.sort((a, b) => a - b)).toEqual(range(1000).filter((n) => n !== 617));
    expect(application.dead).toMatchObject([{ attempts: 6 }]);
    expect(runs).toBeLessThanOrEqual(26);
  });

  it('returns a partial batch at once on shutdown', async () => {
    const batch = { completionSize: 10, completionTimeout: NEVER };
    const first = await startApplication({ url }, [bean('Partial', { destination, batch })]);
    for (const n of range(3)) await first.producer.send(destination, { n });
    await until(() => first.container.endpoint('Partial').counts.received === 3);

    await first.close();

    const rest = sink(destination);
    await startApplication({ url }, [rest.provider]);
    expect(await rest.take(3)).toHaveLength(3);
  });

  it('keeps the order of each key through redeliveries, while other keys run', async () => {
    const gate = new Gate();
    const done: Record<string, number[]> = { slow: [], flaky: [] };
    const options = { destination, maxPoolSize: 2, redeliveryInterval: 5, orderKey: ({ key }) => key };
    const application = await startApplication({ url }, [
      bean('Keyed', options, async ({ key, n }, { attempt }) => {
        if (key === 'slow') await gate.pass();
        else if (n % 3 === 0 && attempt < 3) throw new Error('again');
        done[key].push(n);
      }),
    ]);

    const send = (key: string, count: number) =>
      range(count).map((n) => application.producer.send(destination, { key, n }));
    await Promise.all([...send('slow', 150), ...send('flaky', 10)]);
    await until(() => done.flaky.length === 10);
    expect(gate.arrived).toBe(1);
    gate.open();

    await application.settled('Keyed', 160);
    expect(done).toEqual({ slow: range(150), flaky: range(10) });
  });
});

describe('a batch', () => {
  const url = 'memory://';

  async function collect(
    batch: BatchOptions<any, any>,
    bodies: unknown[],
    options = {},
    providers: any[] = [],
  ) {
    const batches: [unknown, string | undefined][] = [];
    const application = await startApplication({ url }, [
      ...providers,
      bean(
        'Batch',
        { destination: 'in', redeliveryInterval: 0, maxPoolSize: 1, batch, ...options },
        (input, context) => {
          batches.push([input, context.completedBy]);
        },
      ),
    ]);
    await Promise.all(bodies.map((body) => application.producer.send('in', body)));
    await application.settled('Batch', bodies.length);
    return { batches, dead: application.dead };
  }

  it.each<[string, BatchOptions<any>, unknown[]]>([
    [
      'size, then timeout',
      { completionSize: 2, completionTimeout: 20 },
      [
        [[1, 2], 'size'],
        [[3], 'timeout'],
      ],
    ],
    ['interval', { completionInterval: 100 }, [[[1, 2, 3], 'interval']]],
    [
      'predicate',
      { completionPredicate: (n) => n > 1 },
      [
        [[1, 2], 'predicate'],
        [[3], 'predicate'],
      ],
    ],
    [
      'group',
      { completionSize: 2, completionTimeout: 20, groupBy: (n) => n % 2 },
      [
        [[1, 3], 'size'],
        [[2], 'timeout'],
      ],
    ],
  ])('completes by %s', async (_, batch, expected) => {
    expect((await collect(batch, [1, 2, 3])).batches).toEqual(expected);
  });

  it('is folded by a provider', async () => {
    @Injectable()
    class Sum implements AggregationStrategy<number, number> {
      private readonly start = 100;
      aggregate(sum: number | undefined, n: number) {
        return (sum ?? this.start) + n;
      }
    }

    const { batches } = await collect({ completionSize: 3, aggregationStrategy: Sum }, [1, 2, 3], {}, [Sum]);

    expect(batches).toEqual([[106, 'size']]);
  });

  const failOnTwo = (n: number) => {
    if (n === 2) throw new Error('two');
    return false;
  };

  it.each<[string, BatchOptions<any, any>]>([
    ['groupBy', { groupBy: (n) => String(failOnTwo(n)) }],
    ['completionPredicate', { completionPredicate: failOnTwo }],
    ['aggregationStrategy', { aggregationStrategy: (all = [], n) => (failOnTwo(n), [...all, n]) }],
  ])('blames only the message that %s throws for', async (_, batch) => {
    const { batches, dead } = await collect({ completionTimeout: 20, ...batch }, [1, 2, 3]);

    expect(batches.flatMap(([bodies]) => bodies).sort()).toEqual([1, 3]);
    expect(dead).toMatchObject([{ attempts: 6, error: { message: 'two' } }]);
  });

  it('does not wait for ever when small groups fill the window', async () => {
    const batch = { completionSize: 5, completionTimeout: 300, groupBy: (n: number) => n };

    const { batches } = await collect(batch, range(100), { prefetch: 10 });

    expect(batches.filter(([, reason]) => reason === 'capacity').length).toBeGreaterThan(80);
  });

  it('drops duplicates before folding, and folds afresh from unchanged bodies after a rollback', async () => {
    const { settings, apply, applied } = await freshDatabase();
    const batch = { completionSize: 3, aggregationStrategy: (sum = 0, body: any) => sum + body.n++ };
    const application = await startApplication({ url, ...settings }, [
      bean('Sum', { destination: 'in', redeliveryInterval: 0, batch }, async (sum, { attempt, messages }) => {
        await apply(sum);
        if (attempt === 1) throw new Error('again');
        if (messages.length !== 2) throw new NonRetryableError('a duplicate is among the messages');
      }),
    ]);

    for (const n of [1, 1, 20]) await application.producer.send('in', { n }, { id: n });

    expect(await application.settled('Sum', 3)).toMatchObject({ completed: 2, duplicates: 1 });
    expect(await applied()).toEqual([21]);
  });
});
