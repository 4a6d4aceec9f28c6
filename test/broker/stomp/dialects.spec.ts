import { ConfigurationError } from '../../../lib/common/errors.js';
import { describeBrokers } from '../../support/servers/index.js';
import { until } from '../../support/until.js';
import { connect, drain, listen, message, queue, range, sendAll, topic } from '../support/harness.js';
import { asAnotherClient } from '../support/raw-client.js';

describeBrokers(
  'the RabbitMQ dialect',
  (server) => {
    it.each(['x-queue-type:quorum', 'x-max-length:1000'])(
      'uses a queue that was declared with %s',
      async (argument) => {
        const [broker, to, other] = [await connect(server.url), queue(), queue()];
        await asAnotherClient(server, [`SEND\ndestination:/queue/${to.name}\n${argument}\n\ntheirs`]);
        await Promise.all([sendAll(broker, other, range(20)), sendAll(broker, to, range(20))]);
        const inbox = await listen(broker, to);
        expect(await inbox.upToSentinel(broker, to)).toEqual(['theirs', ...range(20)]);
        expect(inbox.deliveries[0]!.portableHeaders()).toEqual({});
        expect(await drain(broker, other)).toEqual(range(20));
        expect([inbox.states.length, broker.changes.length]).toEqual([1, 1]);
      },
    );

    it("reads another producer's id and expiry, and gives a copy neither its user nor its expiry", async () => {
      const [broker, to] = [await connect(server.url), queue()];
      const headers = `amqp-message-id:7\nexpiration:60000\nuser-id:${server.login}\nreply-to:answers`;
      await asAnotherClient(server, [`SEND\ndestination:/queue/${to.name}\n${headers}\n\n`]);
      const [delivery] = await (await listen(broker, to)).received(1);
      expect(delivery!.brokerId).toBe('7');
      expect(delivery!.expiresAt).toBeGreaterThan(Date.now());
      expect(delivery!.portableHeaders()).toEqual({
        'amqp-message-id': '7',
        'reply-to': '/reply-queue/answers',
      });
    });

    it.each([
      { 'x-message-ttl': '1' },
      { exclusive: 'true' },
      { type: 'x'.repeat(256) },
      { timestamp: 'noon' },
    ])('refuses header %#, which the broker would obey or choke on', async (headers: any) => {
      const broker = await connect(server.url);
      expect(() => broker.check(message(queue(), '', { headers }))).toThrow(Object.keys(headers)[0]);
    });

    it('reports a queue that must exist and does not', async () => {
      const missing = { kind: 'native', name: `/amq/queue/${queue().name}` } as const;
      await expect(listen(await connect(server.url), missing)).rejects.toThrow(ConfigurationError);
    });
  },
  ['rabbitmq', 'rabbitmq-quorum'],
);

describeBrokers(
  'the ActiveMQ dialect',
  (server) => {
    it("marks other producers' grouped messages, also when they come in a rush of others", async () => {
      const [broker, to] = [await connect(server.url), queue()];
      const grouped = (body: string) => `SEND\ndestination:/queue/${to.name}\nJMSXGroupID:g\n\n${body}`;
      await sendAll(
        broker,
        to,
        range(3000).map(() => 'plain'),
      );
      await asAnotherClient(server, range(300).map(grouped));
      const inbox = await listen(broker, to);
      const inGroup = (await inbox.received(3300)).filter(({ headers }) => headers.JMSXGroupID !== undefined);
      expect(inGroup.map(({ body }) => String(body))).toEqual(range(300));
      expect(inGroup[0]!.portableHeaders()).toEqual({ priority: '4' });
    });

    it("leaves a message with no body and no type to the broker's dead queue", async () => {
      const [broker, to] = [await connect(server.url), queue()];
      await asAnotherClient(server, [
        `SEND\ndestination:/queue/${to.name}\npersistent:true\nmark:${to.name}\n\n`,
      ]);
      const [delivery] = await (await listen(broker, to, { ack: false })).received(1);
      expect([delivery!.opaque, delivery!.abandon()]).toEqual([true, true]);
      const dead = await listen(
        broker,
        { kind: 'queue', name: 'ActiveMQ.DLQ' },
        { selector: `mark = '${to.name}'` },
      );
      expect((await dead.received(1))[0]!.headers.mark).toBe(to.name);
    });

    it('writes emoji so that a copy has the same bytes, and JSON so that any consumer reads it', async () => {
      const [broker, to, copies] = [await connect(server.url), queue(), queue()];
      const [json, headers] = ['["😀"]', { 'content-type': 'application/json' }];
      await asAnotherClient(server, [
        `SEND\ndestination:/queue/${to.name}\npersistent:true\ncontent-type:application/json\n\n${json}`,
      ]);
      await broker.send(message(to, json, { headers }));
      const inbox = await listen(broker, to);
      for (const each of await inbox.received(2)) {
        await broker.send(message(copies, String(each.body), { headers: each.portableHeaders() }));
      }
      expect(inbox.bodies.map((body) => JSON.parse(body))).toEqual([['😀'], ['😀']]);
      const onTheWire = await asAnotherClient(
        server,
        [`SUBSCRIBE\nid:1\ndestination:/queue/${copies.name}\n\n`],
        2,
      );
      expect([onTheWire[0], JSON.parse(onTheWire[1]!)]).toEqual([json, ['😀']]);
      expect(() => broker.check(message(to, '', { headers: { mood: '😀' } }))).toThrow(/garbles/);
    });

    it('refuses a header that is too long once it is escaped', async () => {
      const broker = await connect(server.url);
      expect(() => broker.check(message(queue(), '', { headers: { a: ':'.repeat(6000) } }))).toThrow(/10 KB/);
    });
  },
  ['activemq', 'activemq6'],
);

describeBrokers(
  'the Artemis dialect',
  (server) => {
    it("takes nothing from a queue that has a topic's name", async () => {
      const [broker, news] = [await connect(server.url), topic()];
      const namesake = { kind: 'queue', name: news.name } as const;
      await broker.send(message(namesake, 'for the queue'));
      const inbox = await listen(broker, news).catch((cause) => ({
        states: [{ cause }],
        bodies: [],
        close() {},
      }));
      await until(() => inbox.states.some((state: any) => state.cause instanceof ConfigurationError));
      await inbox.close();
      expect([inbox.bodies, await drain(broker, namesake)]).toEqual([[], ['for the queue']]);
    });

    it('has put a window back, in order, by the time that its consumer is closed', async () => {
      const [broker, to, all] = [await connect(server.url), queue(), range(3000)];
      await sendAll(broker, to, all);
      for (let round = 0; round < 40; round++) {
        const inbox = await listen(broker, to, { ack: false, prefetch: 3000 });
        const deliveries = await inbox.received(all.length);
        expect(inbox.bodies).toEqual(all);
        // The broker puts the others back only once it has stored this acknowledgement.
        deliveries.at(-1)!.ack();
        all.pop();
        await inbox.close();
      }
    }, 120_000);

    it('leaves most of a backlog to other consumers', async () => {
      const [broker, to] = [await connect(server.url), queue()];
      await sendAll(
        broker,
        to,
        range(200).map((body) => body.padEnd(5000)),
      );
      await (await listen(broker, to, { prefetch: 20, ack: false })).received(20);
      expect((await (await listen(broker, to)).received(160)).length).toBeLessThanOrEqual(180);
    });

    it("keeps a refused message's headers out of the error", async () => {
      const sent = (await connect(server.url)).send(
        message(queue('forbidden'), '', { headers: { token: 'hunter2' } }),
      );
      await expect(sent).rejects.toThrow(/AMQ339011/);
      await expect(sent).rejects.not.toThrow(/hunter2/);
    });
  },
  ['artemis'],
);
