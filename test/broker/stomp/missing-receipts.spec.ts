import { once } from 'node:events';
import net from 'node:net';
import { BrokerUnavailableError } from '../../../lib/common/errors.js';
import { type BrokerServer, describeBrokers, REAL_BROKERS } from '../../support/servers/index.js';
import { until } from '../../support/until.js';
import { FakeBroker } from '../support/fake-broker.js';
import { afterTest, connect, drain, message, queue } from '../support/harness.js';

/** Passes everything on, heart-beats too, but no receipt on a connection that has carried `trigger`. */
async function withholdingReceipts(server: BrokerServer, trigger: string) {
  const listener = net.createServer((client) => {
    const broker = net.connect(server.port, server.host);
    let withholding = false;
    client.pipe(broker);
    client.on('data', (chunk) => (withholding ||= chunk.includes(trigger)));
    broker.on('data', (chunk) => client.write(withholding && chunk.includes('RECEIPT') ? '\n' : chunk));
    client.on('error', () => {}).on('close', () => broker.destroy());
    broker.on('error', () => {}).on('close', () => client.destroy());
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => listener.close());
  const { port } = listener.address() as net.AddressInfo;
  return { url: Object.assign(new URL(server.url), { port }).href };
}

describeBrokers(
  'when a receipt never comes on a live connection, the sender',
  (server) => {
    it('says so, and goes on with a new one', async () => {
      const [proxy, to] = [await withholdingReceipts(server, 'unanswered'), queue()];
      const broker = await connect(proxy.url, { sendTimeout: 1500 });
      await expect(broker.send(message(to, 'unanswered'))).rejects.toThrow(BrokerUnavailableError);

      await until(() => broker.changes.length === 3, { timeout: 10_000 });
      await broker.send(message(to, 'next'));

      expect(broker.changes[1]).toMatchObject({ state: 'down', error: expect.stringMatching(/no receipt/) });
      expect(await drain(await connect(server.url), to)).toEqual(['unanswered', 'next']);
    });

    it('waits twice as long on each, though its first send is confirmed as in a memory alarm', async () => {
      const [proxy, to] = [await withholdingReceipts(server, 'blocked'), queue()];
      const broker = await connect(proxy.url, { sendTimeout: 200 });
      const waits = () =>
        broker.changes.flatMap(({ error }) => /no receipt for (\d+)/.exec(error ?? '')?.[1] ?? []);

      await until(async () => {
        for (const body of ['passes', 'blocked']) await broker.send(message(to, body)).catch(() => {});
        return waits().length >= 4;
      });

      expect(waits()).toEqual(['200', '400', '800', '1600']);
    });
  },
  REAL_BROKERS,
);

it('waits for a slow receipt when sendTimeout is longer than a timer can be', async () => {
  const fake = await FakeBroker.start();
  fake.script = ({ command, headers, socket }) =>
    command === 'SEND' && setTimeout(() => socket.write(`RECEIPT\nreceipt-id:${headers.receipt}\n\n\0`), 100);
  const broker = await connect(fake.url, { sendTimeout: Number.MAX_SAFE_INTEGER });
  await broker.send(message(queue(), 'slow'));
  expect(fake.sockets).toHaveLength(1);
});
