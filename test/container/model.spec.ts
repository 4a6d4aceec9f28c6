import fc from 'fast-check';
import { NonRetryableError } from '../../lib/index.js';
import { bean, closeApplications, sink, startApplication } from '../support/application.js';
import { closeDatabases, freshDatabase } from '../support/database.js';
import { range } from '../support/gate.js';
import { uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';

const REDELIVERIES = 4;

const message = fc.record({
  key: fc.option(fc.constantFrom('a', 'b', 'c'), { nil: undefined }),
  group: fc.nat(2),
  turns: fc.nat(3),
  fails: fc.oneof(
    { arbitrary: fc.constant('never'), weight: 6 },
    fc.constantFrom('at-first', 'always', 'for-good'),
  ),
});

const mode = fc.oneof(
  fc.constant({}),
  fc.record({ messagesPerTransaction: fc.integer({ min: 2, max: 10 }) }),
  fc.record({
    batch: fc.record({
      completionSize: fc.integer({ min: 1, max: 12 }),
      completionTimeout: fc.integer({ min: 1, max: 5 }),
      groupBy: fc.constantFrom(undefined, ({ group }) => group),
    }),
  }),
);

const scenario = fc.record({
  messages: fc.array(message, { minLength: 1, maxLength: 40, size: 'max' }),
  mode,
  maxPoolSize: fc.integer({ min: 1, max: 4 }),
  prefetch: fc.constantFrom(undefined, 12),
  wait: fc.nat(2),
  /** Each is the number of handler calls after which the application is torn down and started anew. */
  restarts: fc.array(fc.integer({ min: 1, max: 15 }), { maxLength: 2 }),
});

afterEach(() => closeApplications().then(closeDatabases));

it.each([
  ['with a data source', true],
  ['without one', false],
])(
  'ends each message applied once or dead once, with each key in order, %s',
  async (_, transactional) => {
    const property = fc.asyncProperty(scenario, async ({ messages, mode, wait, restarts, ...sizes }) => {
      const url = `memory://${uniqueName()}`;
      const database = transactional ? await freshDatabase() : undefined;
      const [dead, out] = [sink('DLQ.in'), sink('out')];
      const committed: number[] = [];
      let calls = 0;
      const options = {
        destination: 'in',
        redeliveryAttempts: REDELIVERIES,
        redeliveryInterval: wait,
        ...mode,
        ...sizes,
      };
      const worker = bean(
        'Model',
        { ...options, orderKey: ({ key }) => key },
        async (_input, context, producer) => {
          calls++;
          for (const { body, attempt } of context.messages) {
            for (let turn = 0; turn < body.turns; turn++) await new Promise(setImmediate);
            await database?.apply(body.n);
            await producer.send('out', body.n);
            context.afterCommit(() => committed.push(body.n));
            if (body.fails === 'for-good') throw new NonRetryableError('never');
            if (body.fails === 'always' || (body.fails === 'at-first' && attempt === 1))
              throw new Error('again');
          }
        },
      );

      const observer = await startApplication({ url }, [dead.provider, out.provider]);
      for (const [n, body] of messages.entries()) await observer.producer.send('in', { ...body, n });
      const finished = () => out.received.length + dead.received.length >= messages.length;
      // With a data source, the shutdown is cut short, so that it rolls back whatever is running.
      const settings = { url, ...(database && { ...database.settings, endpointReleaseTimeout: 0 }) };
      for (const after of [...restarts, Infinity]) {
        const [application, limit] = [await startApplication(settings, [worker]), calls + after];
        await until(() => calls >= limit || finished(), { interval: 0, timeout: 10_000 });
        await application.close();
      }
      await observer.close();

      const bad = (n: number) => ['always', 'for-good'].includes(messages[n].fails);
      const good = range(messages.length).filter((n) => !bad(n));
      const ascending = (numbers: number[]) => numbers.toSorted((a, b) => a - b);
      expect(ascending(dead.bodies().map(({ n }) => n))).toEqual(range(messages.length).filter(bad));
      expect(ascending(out.bodies())).toEqual(good);
      expect((await database?.applied()) ?? ascending(committed)).toEqual(good);
      for (const key of ['a', 'b', 'c']) {
        const ofKey = (n: number) => messages[n].key === key;
        expect(committed.filter(ofKey)).toEqual(good.filter(ofKey));
      }
      await closeDatabases();
    });

    await fc.assert(property, { seed: 20270104, numRuns: 100, endOnFailure: true });
  },
  120_000,
);
