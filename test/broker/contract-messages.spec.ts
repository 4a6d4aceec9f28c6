import { randomBytes } from 'node:crypto';
import { ConfigurationError, SendRefusedError } from '../../lib/common/errors.js';
import { LIMITS } from '../../lib/common/limits.js';
import { describeBrokers } from '../support/servers/index.js';
import { until } from '../support/until.js';
import { connect, drain, listen, message, queue, range, sendAll, topic } from './support/harness.js';

describeBrokers('a message', ({ url, family }) => {
  const typed = family !== 'rabbitmq';

  async function roundTrip(body: string | Buffer, more = {}) {
    const [broker, to] = [await connect(url), queue()];
    await broker.send(message(to, body, more));
    const [delivery] = await (await listen(broker, to)).received(1);
    return delivery!;
  }

  it('keeps its text, and stays a text', async () => {
    const delivery = await roundTrip('héllo ✓ 😀\r\n');
    expect(delivery.body.toString()).toBe('héllo ✓ 😀\r\n');
    expect(delivery).toMatchObject({ form: typed ? 'text' : 'untyped', redelivered: false, opaque: false });
    expect(delivery.expiresAt).toBeUndefined();
  });

  it('keeps every byte, and stays bytes', async () => {
    const bytes = Buffer.from(range(256).map(Number));
    expect(await roundTrip(bytes)).toMatchObject({ body: bytes, form: typed ? 'bytes' : 'untyped' });
  });

  it('may be empty', async () => {
    const delivery = await roundTrip('', { headers: { 'content-type': 'text/plain' } });
    expect([delivery.body.length, delivery.opaque]).toEqual([0, false]);
  });

  it('arrives whole even when it is over our own limit', async () => {
    const bytes = randomBytes(LIMITS.bodyBytes + 1);
    expect((await roundTrip(bytes)).body.equals(bytes)).toBe(true);
  });

  it("gives a copy the producer's headers and no others", async () => {
    const headers = {
      ...Object.fromEntries(range(80).map((index) => [`h${index}`, index])),
      ...Object.fromEntries([
        ['__proto__', 'a'],
        ['hasOwnProperty', 'b'],
      ]),
      long: 'é'.repeat(2000),
      escapes: ' a:b\\n\r\ndestination:/queue/x\\ ',
      'odd:name': '',
      'content-type': 'application/json',
      'correlation-id': 'ID:7',
      'reply-to': '/queue/answers',
      type: 'order',
      priority: '7',
      JMSXGroupID: 'group-1',
    };
    const first = await roundTrip('{}', { headers, expiresAt: Date.now() + 60_000 });
    const sorted = (object: object) => Object.entries(object).sort();
    expect(sorted(first.portableHeaders())).toEqual(sorted(headers));
    const copy = await roundTrip('{}', { headers: first.portableHeaders() });
    expect(sorted(copy.portableHeaders())).toEqual(sorted(headers));
    expect(copy.expiresAt).toBeUndefined();
  });

  it.each(['destination', 'receipt', 'transaction', 'content-length', 'persistent', 'message-id'])(
    "can't set the protocol header %s",
    async (name) => {
      const broker = await connect(url);
      const bad = message(queue(), 'x', { headers: { [name]: '1' } });
      expect(() => broker.check(bad)).toThrow(name);
      await expect(broker.send(bad)).rejects.toThrow(SendRefusedError);
    },
  );

  it('is refused by check past a limit', async () => {
    const [broker, to] = [await connect(url), queue()];
    const many = Object.fromEntries(range(LIMITS.headers + 1).map((index) => [`h${index}`, '']));
    broker.check(message(to, 'fine', { headers: { a: 'x'.repeat(4096) } }));
    expect(() => broker.check(message(to, Buffer.alloc(LIMITS.bodyBytes + 1)))).toThrow(/limit/);
    expect(() => broker.check(message(to, 'a\0b'))).toThrow(/NUL/);
    expect(() => broker.check(message(to, '', { headers: many }))).toThrow(/901 headers/);
    expect(() => broker.check(message(to, '', { headers: { a: 'é'.repeat(4096) } }))).toThrow(/"a"/);
  });

  it('expires', async () => {
    const [broker, to] = [await connect(url), queue()];
    const expiresAt = Date.now() + 60_000;
    await broker.send(message(to, 'stale', { expiresAt: Date.now() - 1 }));
    await broker.send(message(to, 'fresh', { expiresAt }));
    const [delivery] = await (await listen(broker, to)).received(1);
    expect([delivery!.body.toString(), delivery!.expiresAt]).toEqual(['fresh', expiresAt]);
  });

  it(family === 'activemq' ? "can't be delayed" : 'is never early, even on a queue that is new', async () => {
    const [broker, to, news] = [await connect(url), queue(), topic()];
    const notBefore = Date.now() + 700;
    const delayed = message(to, 'later', { notBefore, headers: { priority: '4' } });
    if (family === 'activemq') {
      expect(() => broker.check(delayed)).toThrow(/scheduler/);
      return expect(broker.send(delayed)).rejects.toThrow(SendRefusedError);
    }
    const listener = await listen(broker, news);
    await broker.send(message(to, 'much later', { notBefore: notBefore + 600_000 }));
    await broker.send(delayed);
    await broker.send(message(news, 'later', { notBefore: notBefore + 300 }));
    await listener.received(1);
    expect(Date.now()).toBeGreaterThanOrEqual(notBefore + 300);
    const inbox = await listen(broker, to);
    expect((await inbox.received(1))[0]!.portableHeaders()).toEqual({ priority: '4' });
    expect(await inbox.upToSentinel(broker, to)).toEqual(['later']);
  });

  it(typed ? 'is picked by a selector' : "can't be picked by a selector", async () => {
    const [broker, to] = [await connect(url), queue()];
    const picking = listen(broker, to, { selector: "colour = 'red: dark'" });
    if (!typed) return expect(picking).rejects.toThrow(ConfigurationError);
    await picking;
    for (const colour of ['blue', 'red: dark'])
      await broker.send(message(to, colour, { headers: { colour } }));
    await (await picking).received(1);
    await (await picking).close();
    expect([(await picking).bodies, await drain(broker, to)]).toEqual([['red: dark'], ['blue']]);
    await expect(listen(broker, to, { selector: 'colour = = 1' })).rejects.toThrow(ConfigurationError);
  });

  if (typed) {
    it("goes to its group's consumer", async () => {
      const [broker, to] = [await connect(url), queue()];
      const inboxes = [await listen(broker, to), await listen(broker, to)];
      const groups = range(60).map((index) => `g${Number(index) % 3}`);
      await Promise.all(
        groups.map((JMSXGroupID) => broker.send(message(to, JMSXGroupID, { headers: { JMSXGroupID } }))),
      );
      await until(() => inboxes.flatMap((inbox) => inbox.bodies).length === 60);
      expect(inboxes.flatMap((inbox) => [...new Set(inbox.bodies)]).sort()).toEqual(['g0', 'g1', 'g2']);
    });
  }

  it('keeps its place among those sent with it', async () => {
    const [broker, to] = [await connect(url), queue()];
    await sendAll(broker, to, range(2500));
    expect(await drain(broker, to)).toEqual(range(2500));
  });
});
