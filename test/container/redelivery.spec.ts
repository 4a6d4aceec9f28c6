import { gzipSync } from 'node:zlib';
import { HandlerTimeoutError, NonRetryableError, RolledBackError } from '../../lib/index.js';
import { bean, closeApplications, sink, startApplication } from '../support/application.js';
import { Gate, range } from '../support/gate.js';
import { describeBrokers, uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';

afterEach(closeApplications);

describeBrokers('redelivery', ({ url, family }) => {
  let destination: string;
  beforeEach(() => void (destination = uniqueName()));

  it('runs a handler that always throws N + 1 times, at growing intervals, then makes one dead message', async () => {
    const runs: { attempt: number; at: number }[] = [];
    const dead = sink(`DLQ.${destination}`);
    const options = { destination, redeliveryAttempts: 3, redeliveryInterval: [20, 40, 80] };
    const { producer } = await startApplication({ url }, [
      dead.provider,
      bean('Failing', options, (_, { attempt }) => {
        runs.push({ attempt, at: performance.now() });
        throw new RangeError('out of\nstock');
      }),
    ]);

    await producer.send(
      destination,
      { order: 1 },
      { id: 'order-1', headers: { region: 'eu' }, timeToLive: 60_000 },
    );
    const [message] = await dead.take(1);

    expect(runs.map(({ attempt }) => attempt)).toEqual([1, 2, 3, 4]);
    for (const [index, wait] of [20, 40, 80].entries()) {
      expect(runs[index + 1].at - runs[index].at).toBeGreaterThanOrEqual(wait);
    }
    expect(message.body).toEqual({ order: 1 });
    expect(message.headers).toMatchObject({
      region: 'eu',
      mdb_id: 'order-1',
      mdb_reason: 'attempts-exhausted',
      mdb_error: 'out of stock',
      mdb_error_type: 'RangeError',
      mdb_attempts: '4',
      mdb_endpoint: 'Failing',
      mdb_destination: destination,
    });
    expect(Number(message.headers.expires ?? message.headers.expiration ?? 0)).toBe(0);
  });

  it('gives a gzip body the same bytes in each attempt and in its dead copy', async () => {
    const bytes = gzipSync(Buffer.alloc(2000));
    const seen: Buffer[] = [];
    const dead = sink(`DLQ.${destination}`);
    const { producer } = await startApplication({ url }, [
      dead.provider,
      bean(
        'Unzip',
        { destination, redeliveryAttempts: 1, redeliveryInterval: 0 },
        (body: Buffer, { raw }) => {
          seen.push(Buffer.from(body));
          body.fill(1);
          raw.fill(2);
          throw new Error('no');
        },
      ),
    ]);

    await producer.send(destination, bytes);

    expect((await dead.take(1))[0].raw.equals(bytes)).toBe(true);
    expect(seen.map((body) => body.equals(bytes))).toEqual([true, true]);
  });

  it('dead-letters an undecodable body unchanged, and a NonRetryableError at once', async () => {
    const dead = sink(`DLQ.${destination}`, { body: 'text' });
    let runs = 0;
    const { producer, lines } = await startApplication({ url }, [
      dead.provider,
      bean('Strict', { destination }, () => {
        runs++;
        throw new NonRetryableError('no such customer');
      }),
    ]);

    await producer.send(destination, '{"card": secret', { contentType: 'application/json' });
    await dead.take(1);
    await producer.send(destination, {});
    const [broken, refused] = await dead.take(2);

    expect(broken).toMatchObject({ body: '{"card": secret', headers: { mdb_reason: 'undecodable' } });
    expect(refused.headers).toMatchObject({ mdb_reason: 'non-retryable', mdb_attempts: '1' });
    expect(runs).toBe(1);
    expect(lines.join()).not.toContain('secret');
  });

  it("lets a handler's sends leave only with the attempt that succeeds", async () => {
    const out = sink(`${destination}-out`);
    const { producer } = await startApplication({ url }, [
      out.provider,
      bean('Relay', { destination, redeliveryInterval: 0 }, async (_, { attempt }, sender) => {
        await sender.send(`${destination}-out`, { attempt });
        if (attempt < 3) throw new Error('not yet');
      }),
    ]);

    await producer.send(destination, {});
    await out.take(1);
    await producer.send(`${destination}-out`, 'end');

    expect((await out.take(2)).map(({ body }) => body)).toEqual([{ attempt: 3 }, 'end']);
  });

  it('survives large and odd messages', async () => {
    const inbox = sink(destination);
    const { producer } = await startApplication({ url }, [inbox.provider]);
    const large = Buffer.alloc(20 * 1024 * 1024, 7);
    const headers = {
      long: 'é'.repeat(2000),
      ...Object.fromEntries(range(80).map((n) => [`h${n}`, `a:b\\${n}`])),
    };

    await producer.send(destination, 'headers', { headers });
    await producer.send(destination, 'a\0b');
    await producer.send(destination, '');
    await producer.send(destination, large);
    const [first, nul, empty, big] = await inbox.take(4);

    expect(first.headers).toMatchObject(headers);
    expect([nul.body, empty.body]).toEqual(['a\0b', '']);
    expect(big.raw.equals(large)).toBe(true);
  });

  if (family === 'memory') return;

  it('keeps a message whose dead copy is refused on the broker, says so, and goes on', async () => {
    const options = { destination, redeliveryAttempts: 0, deadMessageDestination: uniqueName('forbidden') };
    const first = await startApplication({ url }, [
      bean('Picky', options, (body) => {
        if (body === 'bad') throw new Error('no');
      }),
    ]);

    await first.producer.send(destination, 'bad');
    await first.producer.send(destination, 'good');
    await until(async () => (await first.health()).status === 'down');

    expect((await first.health()).message).toMatch(/Picky.*stays on the broker.*forbidden/);
    expect(await first.settled('Picky', 1)).toMatchObject({ completed: 1, dead: 0 });
    await first.close();
    const left = sink(destination);
    await startApplication({ url }, [left.provider]);
    expect((await left.take(1))[0].body).toBe('bad');
  });

  it('does not repeat the other sends of a handler whose send is refused, nor call it back', async () => {
    let [runs, callbacks] = [0, 0];
    const application = await startApplication({ url }, [
      bean('Fan', { destination, redeliveryInterval: 0 }, async (_, { afterCommit }, producer) => {
        runs++;
        afterCommit(() => callbacks++);
        for (const to of [`${destination}-out`, uniqueName('forbidden')]) await producer.send(to, 'x');
      }),
    ]);

    await application.producer.send(destination, {});
    await application.settled('Fan', 1);

    expect([runs, callbacks, application.dead[0].reason]).toEqual([1, 0, 'non-retryable']);
  });

  it('fails the attempt of a handler whose send is refused, and no other', async () => {
    const application = await startApplication({ url }, [
      bean('Relay', { destination, redeliveryAttempts: 0 }, (to: string, _, producer) =>
        producer.send(to, 'x'),
      ),
    ]);
    const targets = range(20).map((n) => (n === 7 ? uniqueName('forbidden') : `${destination}-out`));

    await Promise.all(targets.map((to) => application.producer.send(destination, to)));

    expect(await application.settled('Relay', 20)).toMatchObject({ completed: 19, dead: 1 });
  });
});

describe('a failing handler', () => {
  const url = 'memory://';

  it.each([
    ['text', 'string', 'text'],
    [undefined, 'undefined', 'undefined'],
    [{ code: 7 }, 'object', '{ code: 7 }'],
    [new Error('x'.repeat(50_000)), 'Error', `${'x'.repeat(999)}…`],
  ])('may throw any value (%#)', async (thrown, type, text) => {
    const dead = sink('DLQ.in');
    const { producer } = await startApplication({ url }, [
      dead.provider,
      bean('Odd', { destination: 'in', redeliveryAttempts: 0 }, () => Promise.reject(thrown)),
    ]);

    await producer.send('in', {});

    expect((await dead.take(1))[0].headers).toMatchObject({ mdb_error_type: type, mdb_error: text });
  });

  it('holds no pool slot while it waits, and shows a full window', async () => {
    const options = { destination: 'in', maxPoolSize: 1, prefetch: 3, redeliveryInterval: 60_000 };
    const application = await startApplication({ url }, [
      bean('Slow', options, (body) => {
        if (body === 'bad') throw new Error('no');
      }),
    ]);

    for (const body of ['bad', 'bad', 'good', 'good', 'bad']) await application.producer.send('in', body);
    await until(() => application.container.endpoint('Slow').window.awaitingRedelivery === 3);

    expect(application.container.endpoint('Slow')).toMatchObject({
      pool: { busy: 0 },
      counts: { completed: 2 },
    });
    expect(await application.health()).toMatchObject({
      status: 'up',
      endpoints: { Slow: { windowFull: true } },
    });
  });

  it('waits about a second by default, and falls back to that if redeliveryInterval is broken', async () => {
    const fail = () => Promise.reject(new Error('no'));
    const { producer, redeliveries, lines } = await startApplication({ url }, [
      bean('Default', { destination: 'a' }, fail),
      bean('Broken', { destination: 'b', redeliveryInterval: () => NaN }, fail),
    ]);

    await Promise.all([producer.send('a', {}), producer.send('b', {})]);
    await until(() => redeliveries.length >= 2);

    for (const { wait } of redeliveries) expect(Math.abs(wait - 900)).toBeLessThanOrEqual(100);
    expect(lines.join()).toMatch(/"Broken": redeliveryInterval failed.*NaN/);
  });

  it('is aborted at its timeout, frees its slot, and can send no more', async () => {
    const gate = new Gate();
    const late: unknown[] = [];
    const options = {
      destination: 'in',
      timeout: 20,
      maxPoolSize: 1,
      redeliveryAttempts: 1,
      redeliveryInterval: 0,
    };
    const application = await startApplication({ url }, [
      bean('Stuck', options, async (_, context, producer) => {
        await gate.pass();
        late.push(context.signal.reason, await producer.send('out', {}).catch((error) => error));
      }),
    ]);

    await application.producer.send('in', {});
    await application.settled('Stuck', 1);
    gate.open();
    await until(() => late.length === 4);

    expect(application.dead).toMatchObject([{ attempts: 2, error: expect.any(HandlerTimeoutError) }]);
    expect(late.slice(0, 2)).toEqual([expect.any(HandlerTimeoutError), expect.any(RolledBackError)]);
  });

  it('is acknowledged although an afterCommit callback runs past the timeout', async () => {
    const application = await startApplication({ url }, [
      bean('Stuck', { destination: 'in', timeout: 20 }, (_, { afterCommit }) =>
        afterCommit(() => new Gate().pass()),
      ),
    ]);

    await application.producer.send('in', {});

    expect(await application.settled('Stuck', 1)).toMatchObject({ completed: 1 });
    expect(application.lines.join()).toContain('ran past the timeout');
  });

  it('does not flood the log', async () => {
    const application = await startApplication({ url }, [
      bean('Noisy', { destination: 'in', redeliveryInterval: 0 }, (_, { attempt }) => {
        if (attempt === 1) throw new Error('no');
      }),
    ]);

    await Promise.all(range(500).map((n) => application.producer.send('in', { n })));
    await application.settled('Noisy', 500);

    expect(application.lines.filter((line) => line.includes('failed attempt')).length).toBeLessThan(30);
  });
});
