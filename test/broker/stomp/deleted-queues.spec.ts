import { setTimeout as sleep } from 'node:timers/promises';
import amqp from 'amqplib';
import { describeBrokers } from '../../support/servers/index.js';
import {
  afterTest,
  connect,
  drain,
  listen,
  message,
  proxyTo,
  queue,
  range,
  sendAll,
  topic,
} from '../support/harness.js';

/** The windows that the docs state. Their passing is what is tested, so there is no event to wait for. */
const WINDOW = 5000;
const FOREIGN_WINDOW = 30_000;

describeBrokers(
  'after a queue was deleted, RabbitMQ',
  (server) => {
    async function operator() {
      const connection = await amqp.connect(server.amqpUrl!);
      afterTest(() => connection.close());
      return connection.createChannel();
    }

    it('keeps what is sent 5 s later: to it, to its delay queue, and amid other traffic', async () => {
      const [channel, proxy] = [await operator(), await proxyTo(server)];
      const [idle, busy] = [await connect(server.url), await connect(proxy.reroute(server.url))];
      const [dead, delayed, other] = [queue(), queue(), queue()];
      const sendToBoth = async (body: string) => {
        for (const broker of [idle, busy]) {
          await broker.send(message(dead, body));
          await broker.send(message(delayed, body, { notBefore: Date.now() + 200 }));
        }
      };
      await sendToBoth('before');
      for (const name of [`mdb.delay.256.queue.${delayed.name}`, delayed.name, dead.name]) {
        await channel.checkQueue(name);
        await channel.deleteQueue(name);
      }

      const traffic: string[] = [];
      for (const end = performance.now() + WINDOW; performance.now() < end; await sleep(1)) {
        const bodies = range(5).map((n) => `${traffic.length}.${n}`);
        traffic.push(...bodies);
        await sendAll(busy, other, bodies);
      }
      await sendToBoth('after');

      const reader = await connect(server.url);
      expect(await drain(reader, dead)).toEqual(['after', 'after']);
      expect(await (await listen(reader, delayed)).received(2)).toHaveLength(2);
      expect(await drain(reader, other)).toEqual(traffic);
      expect([idle.changes.length, busy.changes.length]).toEqual([1, 1]);
      expect(proxy.attempts).toBeLessThanOrEqual(4);
    });

    it('keeps what is sent 30 s later to one that had its own arguments', async () => {
      const [channel, proxy] = [await operator(), await proxyTo(server)];
      const [broker, publisher] = [await connect(server.url), await connect(proxy.reroute(server.url))];
      const [deleted, kept, other] = [queue(), queue(), queue()];
      for (const to of [deleted, kept]) {
        await channel.assertQueue(to.name, { maxLength: 1000 });
        await broker.send(message(to, 'before'));
      }
      await broker.send(message(other, 'before'));
      await publisher.send(message(topic(), 'declares nothing'));
      await channel.deleteQueue(deleted.name);

      await sleep(FOREIGN_WINDOW);
      await Promise.all([other, kept, deleted].map((to) => sendAll(broker, to, range(20))));

      const reader = await connect(server.url);
      expect(await drain(reader, deleted)).toEqual(range(20));
      for (const to of [kept, other]) expect(await drain(reader, to)).toEqual(['before', ...range(20)]);
      expect([broker.changes.length, proxy.attempts]).toEqual([1, 1]);
    }, 90_000);
  },
  ['rabbitmq'],
);
