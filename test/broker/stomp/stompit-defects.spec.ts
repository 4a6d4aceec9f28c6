import { jest } from '@jest/globals';
import { Socket } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { BrokerUnavailableError, SendRefusedError } from '../../../lib/common/errors.js';
import { LIMITS } from '../../../lib/common/limits.js';
import { until } from '../../support/until.js';
import { errorFrame, FakeBroker, messageFrame } from '../support/fake-broker.js';
import { afterTest, connect, listen, message, queue, range, sendAll } from '../support/harness.js';

async function subscribed(settings = {}) {
  const fake = await FakeBroker.start();
  const broker = await connect(fake.url, settings);
  return { fake, broker, inbox: await listen(broker, queue()) };
}

describe("none of stompit's defects shows:", () => {
  it('an ERROR frame with a text body is reported with that body', async () => {
    const { fake, inbox } = await subscribed();
    fake.subscriber.write(errorFrame('oops', 'the details'));
    await until(() => inbox.states.length === 3);
    expect(inbox.states[1]).toMatchObject({ state: 'down', cause: { message: 'oops: the details' } });
  });

  it.each([
    ['a long header', `a:${'x'.repeat(100_000)}\n`, { a: 'x'.repeat(100_000) }],
    [
      'many headers',
      range(2000)
        .map((index) => `h${index}:v\n`)
        .join(''),
      { h1999: 'v' },
    ],
    ['a header named hasOwnProperty', 'hasOwnProperty:1\nnext:2\n', { hasOwnProperty: '1', next: '2' }],
    ['an unknown escape', 'a:\\t\n', { a: '\\t' }],
  ])('%s is delivered', async (_, lines, expected) => {
    const { fake, inbox } = await subscribed();
    fake.subscriber.write(messageFrame('1', 'x', lines));
    expect({ ...(await inbox.received(1))[0]!.headers }).toMatchObject(expected);
    expect((await fake.hears('ACK')).headers.id).toBe('1');
  });

  it('UTF-8 that is split between chunks stays whole', async () => {
    const { fake, inbox } = await subscribed();
    for (const byte of Buffer.from(messageFrame('1', '✓', 'a:é😀\n'))) {
      fake.subscriber.write(Buffer.of(byte));
      await nextTurn();
    }
    expect([(await inbox.received(1))[0]!.headers.a, inbox.bodies]).toEqual(['é😀', ['✓']]);
  });

  it('a cut in the middle of a body is noticed, and delivers nothing', async () => {
    const { fake, inbox } = await subscribed();
    fake.subscriber.end('MESSAGE\nsubscription:main\nack:1\ncontent-length:10\n\nhalf');
    await until(() => inbox.states.length === 3);
    expect([inbox.states[1]!.state, inbox.bodies]).toEqual(['down', []]);
  });

  it('a MESSAGE for an unknown subscription is passed over', async () => {
    const { fake, inbox } = await subscribed();
    fake.subscriber.write(messageFrame('1', 'stray').replace('main', 'other') + messageFrame('2', 'ours'));
    await inbox.received(1);
    expect([inbox.bodies, inbox.states.length]).toEqual([['ours'], 1]);
  });

  it.each(['destroy', 'resetAndDestroy', 'end'] as const)('a pending send outlives %s', async (ending) => {
    const { fake, broker } = await subscribed();
    fake.script = ({ command, socket }) =>
      command === 'SEND' && fake.heard('SEND').length === 1 && socket[ending]();
    await broker.send(message(queue(), 'x'));
    expect(broker.changes.map(({ state }) => state)).toEqual(['connected', 'down', 'connected']);
  });

  it('a send that gets no receipt is rejected in the end', async () => {
    const { fake, broker } = await subscribed({ sendTimeout: 100 });
    fake.script = ({ command }) => command === 'SEND';
    const results = await Promise.allSettled(range(3).map((body) => broker.send(message(queue(), body))));
    for (const { reason } of results as any) expect(reason).toBeInstanceOf(BrokerUnavailableError);
  });

  it("the caller's headers are left alone, and bytes get their length", async () => {
    const { fake, broker } = await subscribed();
    const [headers, body] = [Object.freeze({ a: '1\ndestination:/queue/other' }), Buffer.from('a\0b')];
    await broker.send(message({ kind: 'queue', name: 'q' }, body, { headers }));
    const [sent] = fake.heard('SEND');
    expect(sent!.body).toEqual(body);
    expect({ ...sent!.headers }).toMatchObject({
      ...headers,
      destination: '/queue/q',
      'content-length': '3',
    });
  });

  it("many frames leave in one write, with Nagle's algorithm off", async () => {
    const noDelay = jest.spyOn(Socket.prototype, 'setNoDelay');
    const writes = jest.spyOn(Socket.prototype as any, '_writeGeneric');
    afterTest(() => jest.restoreAllMocks());
    const [fake, to] = [await FakeBroker.start(), queue()];
    const broker = await connect(fake.url, { heartbeat: 0 });
    const ours = (sockets: unknown[]) =>
      (sockets as Socket[]).filter((each) => each.remotePort === fake.port);
    await broker.send(message(to, 'first'));
    writes.mockClear();
    await sendAll(broker, to, range(200));
    expect([ours(writes.mock.contexts).length, ours(noDelay.mock.contexts).length > 0]).toEqual([1, true]);
  });

  it('pending sends have a bound, and all settle at a close', async () => {
    const { fake, broker } = await subscribed();
    fake.script = ({ command }) => command === 'SEND';
    const [small, large] = [message(queue(), ''), message(queue(), Buffer.alloc(LIMITS.pendingSendBytes))];
    let rejected = 0;
    const count = () => rejected++;
    broker.send(message(queue(), 'x')).catch(count);
    await expect(broker.send(large)).rejects.toThrow(/pending/);
    for (let sent = 1; sent < LIMITS.pendingSends; sent++) broker.send(small).catch(count);
    await expect(broker.send(small)).rejects.toThrow(/200000 sends/);
    await broker.close();
    expect(rejected).toBe(LIMITS.pendingSends);
  });

  it('our own busy event loop costs no connection', async () => {
    const fake = await FakeBroker.start();
    fake.greeting += 'heart-beat:100,300\n';
    const beats = setInterval(() => fake.sockets[0]?.write('\n'), 100);
    afterTest(() => clearInterval(beats));
    const broker = await connect(fake.url, { heartbeat: 100 });
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
    const heard = fake.sockets[0]!.bytesRead;
    await until(() => fake.sockets[0]!.bytesRead >= heard + 5 || broker.changes.length > 1);
    expect(broker.changes).toHaveLength(1);
    expect(fake.heard('CONNECT')[0]!.headers['heart-beat']).toBe('300,100');
  });

  it('the connect timeout covers CONNECTED', async () => {
    const fake = await FakeBroker.start();
    fake.script = () => true;
    const broker = await connect(fake.url, { connectTimeout: 100 });
    expect(broker.status()).toMatchObject({
      state: 'down',
      error: expect.stringMatching(/no answer within 100/),
    });
  });

  it('no error carries the passcode, even if the broker quotes it', async () => {
    const fake = await FakeBroker.start();
    fake.script = ({ socket, headers }) =>
      socket.end(errorFrame('Bad CONNECT', `passcode:${headers.passcode}`));
    const failure = await connect(fake.url, { login: 'me', passcode: 'hunter2' }).catch((error) => error);
    expect(failure.message).toMatch(/Bad CONNECT: passcode:\*\*\*/);
  });

  it('an ERROR at a shutdown fails no message, and one that keeps coming does', async () => {
    const { fake, broker } = await subscribed();
    fake.script = ({ command, body, socket }) =>
      command === 'SEND' &&
      (String(body) === 'bad' || fake.heard('SEND').length === 1) &&
      socket.end(errorFrame('no'));
    await broker.send(message(queue(), 'good'));
    await expect(broker.send(message(queue(), 'bad'))).rejects.toThrow(SendRefusedError);
  });
});
