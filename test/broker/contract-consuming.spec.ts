import { BrokerUnavailableError } from '../../lib/common/errors.js';
import { parseAddress } from '../../lib/message/parse-address.js';
import { describeBrokers } from '../support/servers/index.js';
import { connect, drain, listen, message, queue, range, sendAll, topic } from './support/harness.js';

describeBrokers('a consumer', ({ url, family }) => {
  it('leaves exactly what it has not acknowledged, in whatever order it finished', async () => {
    const [broker, to] = [await connect(url), queue()];
    await sendAll(broker, to, range(300));
    const first = await listen(broker, to, { ack: false });
    const [slow, ...others] = await first.received(300);
    for (const delivery of [...others.toReversed(), ...others]) delivery.ack();
    await first.close();
    slow!.ack();

    const second = await listen(broker, to);
    expect(await second.upToSentinel(broker, to)).toEqual(['0']);
    expect(second.deliveries[0]!.brokerId).toBe(slow!.brokerId);
    expect(slow!.brokerId === undefined).toBe(family === 'rabbitmq');
    expect(first.states).toEqual([{ state: 'active' }]);
  });

  it.each([10, 50_000])('gets its prefetch and no more, of %i bytes each', async (size) => {
    const [broker, to, other] = [await connect(url), queue(), queue()];
    await sendAll(
      broker,
      to,
      range(30).map((index) => index.padEnd(size)),
    );
    const inbox = await listen(broker, to, { ack: false, prefetch: 10 });
    await inbox.received(10);
    await drain(broker, other);
    expect(inbox.deliveries).toHaveLength(10);
    // The first stays unfinished, and holds up nothing.
    for (let next = 1; next <= 20; next++) (await inbox.received(next + 9))[next]!.ack();
    await inbox.received(30);
    expect(inbox.bodies.map((body) => body.trim())).toEqual(range(30));
  });

  it('fills a batch of 5,000 from a backlog before it acknowledges any', async () => {
    const [broker, to] = [await connect(url), queue()];
    await sendAll(
      broker,
      to,
      range(5200).map((index) => index.padEnd(3000)),
    );
    const inbox = await listen(broker, to, { ack: false, prefetch: 5000, batchSize: 5000 });
    // ActiveMQ would go on by itself after 30 s.
    const batch = [...(await inbox.received(5000, 20_000))];
    batch.forEach((delivery) => delivery.ack());
    (await inbox.received(5200)).forEach((delivery) => delivery.ack());
    expect(inbox.bodies.map((body) => body.trim())).toEqual(range(5200));
  });

  it('gets nothing while it is throttled, and keeps its connection', async () => {
    const [broker, to] = [await connect(url), queue()];
    const inbox = await listen(await connect(url, { heartbeat: 700 }), to);
    inbox.subscription.throttle(true);
    // More than the sockets hold, for longer than any broker waits for a heart-beat.
    await sendAll(
      broker,
      to,
      range(24).map((index) => index.padEnd(1_000_000)),
    );
    if (family !== 'memory') await new Promise((resolve) => setTimeout(resolve, 7000));
    expect(inbox.deliveries).toHaveLength(0);
    inbox.subscription.throttle(false);
    expect(await inbox.upToSentinel(broker, to)).toHaveLength(24);
    expect(inbox.states).toEqual([{ state: 'active' }]);
  });

  it('is one of 150 that connect together', async () => {
    const [broker, news] = [await connect(url), topic()];
    const inboxes = await Promise.all(range(150).map(() => listen(broker, news)));
    await broker.send(message(news, 'all'));
    for (const inbox of inboxes) expect(await inbox.received(1)).toHaveLength(1);
  });

  it("spends none of the broker's delivery limit by closing", async () => {
    const [broker, to] = [await connect(url), queue()];
    await sendAll(broker, to, range(2));
    for (let round = 0; round < 12; round++) {
      const inbox = await listen(broker, to, { ack: false });
      await inbox.received(2);
      await inbox.close();
    }
    expect((await drain(broker, to)).sort()).toEqual(range(2));
  });

  it('gets replies at a private address, from any connection', async () => {
    const [requester, replier, to] = [await connect(url), await connect(url), queue()];
    const replies = await listen(requester, { kind: 'replies' });
    await requester.send(message(to, 'ping', { headers: { 'reply-to': replies.state.replyTo } }));
    const [request] = await (await listen(replier, to)).received(1);
    const replyTo = parseAddress(request!.headers['reply-to']);
    await replier.send(message(replyTo, 'pong', { persistent: false }));
    await replies.received(1);
    expect(replies.bodies).toEqual(['pong']);

    // Once the requester has gone, a reply is dropped or refused, and holds up nothing.
    await replies.close();
    const late = replier.send(message(replyTo, 'late')).catch((error) => error.name);
    await replier.send(message(to, 'next'));
    expect([undefined, 'SendRefusedError']).toContain(await late);
  });

  it('abandons a message only where the broker keeps it', async () => {
    const [broker, to] = [await connect(url), queue()];
    await broker.send(message(to, 'passing', { persistent: false }));
    await broker.send(message(to, 'kept'));
    const inbox = await listen(broker, to, { ack: false });
    const abandoned = (await inbox.received(2)).filter((delivery) => delivery.abandon());
    await inbox.close();
    expect(abandoned.map(({ body }) => String(body))).toEqual(family === 'activemq' ? ['kept'] : []);
    expect(await drain(broker, to)).toHaveLength(2 - abandoned.length);
  });

  it('ends with its broker, whose pending sends leave first', async () => {
    const [broker, to] = [await connect(url), queue()];
    const sent = sendAll(broker, to, range(20));
    await broker.close();
    await sent;
    expect(broker.status().state).toBe('closed');
    await expect(broker.send(message(to, 'late'))).rejects.toThrow(BrokerUnavailableError);
    expect(await drain(await connect(url), to)).toEqual(range(20));
  });
});
