import { SendRefusedError } from '../../../lib/common/errors.js';
import { describeBrokers, REAL_BROKERS } from '../../support/servers/index.js';
import { FakeBroker } from '../support/fake-broker.js';
import { connect, drain, message, queue, range } from '../support/harness.js';

const headersOf = (count: number) => Object.fromEntries(range(count).map((n) => [`h${n}`, n]));

async function rabbitMq(version: string) {
  const fake = await FakeBroker.start();
  fake.greeting = `version:1.2\nserver:RabbitMQ/${version}\n`;
  return { fake, broker: await connect(fake.url) };
}

describe('RabbitMQ', () => {
  it.each(['4.2.6', '4.2.10', '4.3.0', '4.10.1', '5.0.0'])(
    '%s is sent 100 headers at most',
    async (version) => {
      const { fake, broker } = await rabbitMq(version);
      const tooMany = message(queue(), '', { headers: headersOf(91) });
      expect(() => broker.check(tooMany)).toThrow(/90 headers at most/);
      await expect(broker.send(tooMany)).rejects.toThrow(SendRefusedError);

      // A delay adds the most headers of our own.
      await broker.send(message(queue(), '', { headers: headersOf(90), notBefore: Date.now() + 60_000 }));
      const { headers } = fake.heard('SEND').at(-1)!;
      expect([headers.h89, headers.h90]).toEqual(['89', undefined]);
      expect(Object.keys(headers).length).toBeLessThanOrEqual(100);
    },
  );

  it.each(['3.10.8', '3.13.7', '4.1.8', '4.2.5'])('%s is sent more', async (version) => {
    const { fake, broker } = await rabbitMq(version);
    await broker.send(message(queue(), '', { headers: headersOf(200) }));
    expect(fake.heard('SEND')[0]!.headers.h199).toBe('199');
  });

  it.each([
    ['3.9.29', false],
    ['3.11.28', false],
    ['3.12.0', true],
    ['4.3.5', true],
  ])('%s has a limit of 4 MB on a frame: %s', async (version, limited) => {
    const { broker } = await rabbitMq(version);
    const [result] = await Promise.allSettled([broker.send(message(queue(), Buffer.alloc(4 * 1024 * 1024)))]);
    expect(result.status).toBe(limited ? 'rejected' : 'fulfilled');
  });
});

describe('the size of a frame', () => {
  it.each([
    ['plain', 'x'],
    ['of several bytes a character', '€'],
    ['that is escaped', ':'],
  ])('includes a header %s', async (_, character) => {
    const fake = await FakeBroker.start();
    const broker = await connect(`${fake.url}?maxFrameSize=6000`);
    const sizes: number[] = [];
    for (let length = 500; length <= 6000; length += 500) {
      const before = fake.sockets[0]!.bytesRead;
      await broker.send(message(queue(), '', { headers: { note: character.repeat(length) } })).then(
        () => sizes.push(fake.sockets[0]!.bytesRead - before),
        (error) => expect(error.message).toMatch(/frames of up to 6000 bytes/),
      );
    }
    expect(Math.max(...sizes)).toBeLessThanOrEqual(6000);
    expect(Math.max(...sizes)).toBeGreaterThan(4000);
  });
});

describeBrokers(
  'with ?maxFrameSize, a broker',
  ({ url }) => {
    it('is never sent a larger frame, and gets the messages around it', async () => {
      const [broker, to] = [await connect(`${url}?maxFrameSize=10000`), queue()];
      const bodies = ['before', 'x'.repeat(10_000), 'x'.repeat(8000)];
      const results = await Promise.allSettled(bodies.map((body) => broker.send(message(to, body))));
      expect(results.map((result: any) => result.reason?.constructor)).toEqual([
        undefined,
        SendRefusedError,
        undefined,
      ]);
      expect(await drain(broker, to)).toEqual([bodies[0], bodies[2]]);
    });
  },
  REAL_BROKERS,
);
