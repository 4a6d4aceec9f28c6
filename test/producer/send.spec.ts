import { LIMITS, type SendOptions, SendRefusedError } from '../../lib/index.js';
import { bean, closeApplications, sink, startApplication } from '../support/application.js';
import { range } from '../support/gate.js';
import { describeBrokers, uniqueName } from '../support/servers/index.js';

afterEach(closeApplications);

describeBrokers('send', ({ url, family }) => {
  let destination: string;
  beforeEach(() => void (destination = uniqueName()));

  it('carries each kind of body, and the options as headers', async () => {
    const inbox = sink(destination);
    const { producer } = await startApplication({ url }, [inbox.provider]);
    const bodies = [
      { id: 2n ** 63n - 1n, name: 'Zoë 😀' },
      '{"not": "parsed"}',
      Buffer.from([0, 255]),
      7,
      null,
    ];

    for (const body of bodies) await producer.send(destination, body);
    await producer.send(destination, 'é', {
      contentType: 'text/plain; charset=ISO-8859-1',
      correlationId: 'c',
      type: 'Note',
      priority: 7,
      headers: { count: 3, note: 'a\ndestination:other' },
    });
    const received = await inbox.take(6);

    expect(inbox.bodies()).toEqual([...bodies, 'é']);
    expect(received[5].headers).toMatchObject({
      'correlation-id': 'c',
      type: 'Note',
      priority: '7',
      count: '3',
      note: 'a\ndestination:other',
    });
  });

  it("passes on a message's headers as a new message", async () => {
    const out = sink(`${destination}-out`);
    const { producer } = await startApplication({ url }, [
      out.provider,
      bean('Forward', { destination, redeliveryAttempts: 0 }, (body, { headers }, sender) =>
        sender.send(`${destination}-out`, { forwarded: body }, { headers }),
      ),
    ]);

    await producer.send(destination, 'text', { id: 'original', headers: { region: 'eu' } });
    const [copy] = await out.take(1);

    expect(copy).toMatchObject({ body: { forwarded: 'text' }, headers: { region: 'eu' } });
    expect(copy.id).not.toBe('original');
  });

  it('holds a delayed message back, or refuses it where nothing can', async () => {
    const inbox = sink(destination);
    const { producer } = await startApplication({ url }, [inbox.provider]);
    const before = Date.now();

    const sending = producer.send(destination, 'later', { delay: 300 });
    if (family === 'activemq') return expect(sending).rejects.toThrow(/dataSource/);
    await sending;

    await inbox.take(1);
    expect(Date.now() - before).toBeGreaterThanOrEqual(300);
  });
});

describe('send refuses', () => {
  const circular: any = {};
  circular.self = circular;

  it.each<[string, unknown, SendOptions, RegExp]>([
    ['orders,invoices', {}, {}, /contains ","/],
    ['orders.>', {}, {}, /wildcard/],
    ['orders\nreceipt:1', {}, {}, /contains "\\n"/],
    ['', {}, {}, /empty/],
    ['q', undefined, {}, /JSON has no way/],
    ['q', circular, {}, /circular/],
    ['q', Promise.resolve(), {}, /Await it/],
    ['q', { toJSON: () => 'x'.repeat(LIMITS.bodyBytes) }, {}, /limit is/],
    ['q', {}, { dealy: 5 } as SendOptions, /Did you mean "delay"/],
    ['q', {}, { delay: -1 }, /^Can't send to "q": "delay" must be .* milliseconds .*, not -1\.$/],
    ['q', {}, { timeToLive: '5s' as any }, /"timeToLive" must be .* milliseconds .*, not '5s'/],
    ['q', {}, { priority: 10 }, /from 0 to 9, not 10/],
    ['q', {}, { id: ' ' }, /id is empty/],
    ['q', {}, { broker: 'other' }, /no broker "other"/],
    ['q', {}, { manager: {} as any }, /^Can't send to "q": .*dataSource/],
    ['q', {}, { headers: { a: {} as any } }, /"a" must be a string/],
    [
      'q',
      {},
      { headers: { a: 'x'.repeat(LIMITS.headerBytes) } },
      /^Can't send to "q": .*Move it to the body/,
    ],
    [
      'q',
      {},
      { headers: Object.fromEntries(range(LIMITS.headers).map((n) => [`h${n}`, 1])) },
      /headers, and the limit is/,
    ],
  ])('bad input (%#)', async (destination, body, options, message) => {
    const { producer } = await startApplication({ url: 'memory://' });

    const sending = producer.send(destination, body, options);

    await expect(sending).rejects.toBeInstanceOf(SendRefusedError);
    await expect(sending).rejects.toThrow(message);
  });

  it("a request's bad timeout like any other option", async () => {
    const { producer } = await startApplication({ url: 'memory://' });

    const asking = producer.request('q', {}, { timeout: NaN });

    await expect(asking).rejects.toBeInstanceOf(SendRefusedError);
    await expect(asking).rejects.toThrow(/"timeout" must be .* milliseconds.*, not NaN/);
  });

  it.each([1, 10_000_000])('a handler that sends %d bytes without end', async (size) => {
    const body = Buffer.alloc(size);
    const application = await startApplication({ url: 'memory://' }, [
      bean('Runaway', { destination: 'in', redeliveryAttempts: 0 }, async (_body, _context, producer) => {
        for (;;) await producer.send('out', body);
      }),
    ]);

    await application.producer.send('in', {});
    await application.settled('Runaway', 1);

    expect(application.dead[0].error).toMatchObject({
      message: expect.stringMatching(/"Runaway" is past 100000 sends/),
    });
  });
});
