import { jest } from '@jest/globals';
import { connect } from 'amqplib';
import { StompConsumer } from '../../lib/broker/stomp/consuming/stomp-consumer.js';
import { BrokerUnavailableError } from '../../lib/index.js';
import { describeWithJava } from '../interop/jms-peer.js';
import { closeApplications, startApplication } from '../support/application.js';
import { type BrokerServer, describeBrokers, uniqueName } from '../support/servers/index.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';
import { bury, deadMessagesOf, patient, takeAll } from './fixture.js';

afterEach(closeApplications);

async function start(url: string, orders = patient('Orders')) {
  const application = await startApplication({ url, sendTimeout: 5000 }, [orders.provider]);
  return { orders, application, ...deadMessagesOf(application) };
}

describeBrokers(
  'dead messages in an outage',
  ({ url, host, port }) => {
    it('reject, and none is lost', async () => {
      const proxy = await TcpProxy.start(host, port);
      try {
        const { orders, application, messages } = await start(proxy.reroute(url));
        const all = await bury(application, 'Orders', 2500);
        orders.broken = false;
        const onProgress = (count: number) => count === 1 && (proxy.refuse(), proxy.cut());
        const replay = messages.replay('Orders', undefined, { onProgress });
        await until(() => application.container.connections()[0].state === 'down');
        await expect(messages.list('Orders')).rejects.toThrow(/"Orders".*not connected/);
        await expect(replay).rejects.toThrow(BrokerUnavailableError);

        proxy.refuse(false);
        await until(() => application.container.connections()[0].state === 'connected');
        await messages.replay('Orders');
        await until(() => new Set(orders.handled.map(({ id }) => id)).size === all.length);
        await application.close();
      } finally {
        await proxy.close();
      }
    }, 120_000);

    it('do not count as removed until the broker has the acknowledgements', async () => {
      const proxy = await TcpProxy.start(host, port);
      try {
        const { orders, application, messages } = await start(proxy.reroute(url));
        const all = await orders.kill(application, 1);
        // What follows the marker's arrival is the last exchange, and the broker never gets it.
        const { settle } = StompConsumer.prototype;
        jest.spyOn(StompConsumer.prototype, 'settle').mockImplementationOnce(function (this: StompConsumer) {
          proxy.cut();
          return settle.call(this);
        });
        await expect(messages.discard('Orders', all)).rejects.toThrow(BrokerUnavailableError);
        await application.close();
      } finally {
        jest.restoreAllMocks();
        await proxy.close();
      }
    });
  },
  ['activemq'],
);

async function declare({ amqpUrl }: BrokerServer, queue: string, settings: object): Promise<void> {
  const connection = await connect(amqpUrl!);
  const channel = await connection.createChannel();
  await channel.assertQueue(queue, { arguments: { 'x-queue-type': 'quorum', ...settings } });
  await connection.close();
}

describeBrokers(
  'dead messages in a queue with a delivery limit',
  (server) => {
    it('outlast more listings than the limit, as do those of another producer', async () => {
      const orders = patient('Orders');
      await declare(server, orders.deadQueue, { 'x-delivery-limit': 2 });
      const { application, ids } = await start(server.url, orders);
      await application.producer.send(orders.deadQueue, {}, { id: 'foreign' });
      const all = await orders.kill(application, 5);
      for (let round = 0; round < 12; round++)
        expect(await ids('Orders', { limit: 2 })).toEqual(all.slice(0, 2));
      const left = await takeAll(application, orders.deadQueue);
      expect(left.map(({ mdb_id }) => mdb_id)).toEqual(['foreign', ...all]);
    });
  },
  ['rabbitmq-quorum'],
);

describeBrokers(
  'a listing where a return costs nothing',
  ({ url }) => {
    it('copies no message', async () => {
      const { orders, application, ids } = await start(url);
      await orders.kill(application, 2);
      for (let round = 0; round < 12; round++) await ids('Orders');
      const left = await takeAll(application, orders.deadQueue);
      expect(left.map(({ mdb_walk }) => mdb_walk)).toEqual([undefined, undefined]);
    });
  },
  ['activemq', 'artemis', 'rabbitmq'],
);

describeWithJava('a dead queue that Java shares', (java, { url }) => {
  it('keeps its MapMessage whole, and a Java consumer its deliveries', async () => {
    const { orders, application, messages, ids } = await start(url);
    const mark = uniqueName();
    await java.send(orders.deadQueue, { map: { amount: 7 }, properties: { mark } });
    const all = await orders.kill(application, 2);
    for (let round = 0; round < 12; round++) expect(await ids('Orders')).toEqual(all);
    for (let round = 0; round < 12; round++) expect(await messages.discard('Orders', ['unknown'])).toBe(0);
    expect(await java.receive(orders.deadQueue, `mark = '${mark}'`)).toMatchObject({ map: { amount: 7 } });
    const { properties } = (await java.receive(orders.deadQueue, `mdb_id = '${all[1]}'`))!;
    expect(properties!.JMSXDeliveryCount).toBeLessThanOrEqual(2);
  });
});
