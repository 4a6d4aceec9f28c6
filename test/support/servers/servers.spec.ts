import { DataSource } from 'typeorm';
import { connect } from 'node:net';
import { type BrokerServer, describeBrokers, describeDatabases, REAL_BROKERS, uniqueName } from './index.js';
import { probeStomp } from './probes.js';

/** Logs in, writes one frame, and gives the first frame that comes back. */
async function answerTo({ host, port, login, passcode }: BrokerServer, frame: string): Promise<string> {
  const socket = connect(port, host);
  socket.write(`CONNECT\naccept-version:1.2\nhost:/\nlogin:${login}\npasscode:${passcode}\n\n\0`);
  let received = '';
  for await (const chunk of socket) {
    received += chunk;
    const [, afterLogin, afterAnswer] = received.split('\0');
    if (afterAnswer !== undefined) return afterLogin.trimStart();
    if (afterLogin?.trim() === '') socket.write(`${frame}\n\n\0`);
  }
  throw new Error(`The broker closed the connection after: ${received}`);
}

const send = (destination: string): string => `SEND\ndestination:${destination}\nreceipt:1`;

describeBrokers(
  'a test broker',
  (server) => {
    const prefixes = server.family === 'artemis' ? [''] : ['/queue/', '/topic/'];

    it('refuses a wrong password', async () => {
      await expect(probeStomp({ ...server, passcode: 'wrong' })).rejects.toThrow(/^ERROR/);
    });

    it.each(prefixes)('takes a send to %sorders', async (prefix) => {
      expect(await answerTo(server, send(prefix + uniqueName('orders')))).toMatch(/^RECEIPT/);
    });

    it.each(prefixes.flatMap((prefix) => [`${prefix}forbidden`, `${prefix}forbidden.orders`]))(
      'refuses a send to %s',
      async (name) => {
        for (const destination of [name, uniqueName(name)]) {
          expect(await answerTo(server, send(destination))).toMatch(/^ERROR/);
        }
      },
    );
  },
  REAL_BROKERS,
);

describeBrokers(
  'a queue that STOMP declares',
  (server) => {
    it('is a quorum queue only on rabbitmq-quorum', async () => {
      const queue = `/queue/${uniqueName('orders')}`;
      await answerTo(server, send(queue));

      // RabbitMQ takes only a declaration that matches the queue.
      const answer = await answerTo(server, `${send(queue)}\nx-queue-type:quorum`);
      expect(answer).toMatch(server.name === 'rabbitmq-quorum' ? /^RECEIPT/ : /^ERROR/);
    });
  },
  ['rabbitmq', 'rabbitmq-quorum'],
);

describeDatabases('a test database', (server) => {
  async function createTable(): Promise<unknown> {
    const dataSource = await new DataSource(await server.createDatabase()).initialize();
    try {
      await dataSource.query('CREATE TABLE orders (id int)');
      await dataSource.query('INSERT INTO orders VALUES (7)');
      return await dataSource.query('SELECT id FROM orders');
    } finally {
      await dataSource.destroy();
    }
  }

  it('is empty each time', async () => {
    expect([await createTable(), await createTable()]).toEqual([[{ id: 7 }], [{ id: 7 }]]);
  });
});
