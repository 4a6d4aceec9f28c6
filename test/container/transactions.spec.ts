import { RolledBackError } from '../../lib/index.js';
import { bean, closeApplications, sink, startApplication } from '../support/application.js';
import { closeDatabases, connectTo, freshDatabase } from '../support/database.js';
import { Gate, range } from '../support/gate.js';
import { describeBrokers, describeDatabases, REAL_BROKERS, uniqueName } from '../support/servers/index.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { until } from '../support/until.js';

afterEach(() => closeApplications().then(closeDatabases));

describeDatabases('a handler with a data source', (server) => {
  let url: string;
  beforeEach(() => void (url = `memory://${uniqueName()}`));

  it('commits its writes, sends and callbacks together, once for each id', async () => {
    const { settings, apply, applied } = await freshDatabase(server);
    const out = sink('out');
    const callbacks: number[] = [];
    const application = await startApplication({ url, ...settings }, [
      out.provider,
      bean(
        'Billing',
        { destination: 'in', redeliveryInterval: 0 },
        async ({ n }, { attempt, afterCommit }, producer) => {
          await apply(n);
          await producer.send('out', { attempt });
          afterCommit(() => callbacks.push(attempt));
          if (attempt === 1) throw new Error('again');
        },
      ),
    ]);

    await application.producer.send('in', { n: 1 }, { id: 'a' });
    await application.settled('Billing', 1);
    await application.producer.send('in', { n: 2 }, { id: 'a' });

    expect(await application.settled('Billing', 2)).toMatchObject({ completed: 1, duplicates: 1 });
    expect([await applied(), callbacks, out.bodies()]).toEqual([[1], [2], [{ attempt: 2 }]]);
  });

  it('moves long waits to the log, where they block nothing and outlive the process', async () => {
    const { settings } = await freshDatabase(server);
    const options = { destination: 'in', maxPoolSize: 2, redeliveryInterval: 3000 };
    const first = await startApplication({ url, ...settings }, [
      bean('Orders', options, (body) => {
        if (body !== 'good') throw new Error('no');
      }),
    ]);
    await Promise.all([...range(100), 'good'].map((body) => first.producer.send('in', body)));
    await first.settled('Orders', 1);
    await first.close();

    const attempts: number[] = [];
    const second = await startApplication({ url, ...settings }, [
      bean('Orders', options, (_, { attempt }) => void attempts.push(attempt)),
    ]);

    await second.settled('Orders', 100);
    expect(attempts).toHaveLength(100);
    expect(Math.min(...attempts)).toBe(2);
  });

  it('commits nothing of a handler that outlasts the shutdown', async () => {
    const { settings, apply, applied } = await freshDatabase(server);
    const gate = new Gate();
    let late: unknown;
    const application = await startApplication({ url, ...settings, endpointReleaseTimeout: 20 }, [
      bean('Stuck', { destination: 'in' }, async () => {
        await apply(1);
        await gate.pass();
        late = await apply(2).catch((error) => error);
      }),
    ]);
    await application.producer.send('in', {});
    await until(() => gate.arrived);

    await application.close();
    gate.open();

    expect(await until(() => late)).toBeInstanceOf(RolledBackError);
    expect(await applied()).toEqual([]);
  });

  it('shares commits, and lets one failure cost the others nothing', async () => {
    const { settings, apply, applied } = await freshDatabase(server);
    const managers = new Set();
    const attempts = new Map<number, number[]>();
    const options = {
      destination: 'in',
      maxPoolSize: 2,
      messagesPerTransaction: 50,
      redeliveryAttempts: 1,
      redeliveryInterval: 0,
    };
    const application = await startApplication({ url, ...settings }, [
      bean('Shared', options, async ({ n }, { attempt, manager }) => {
        managers.add(manager);
        attempts.set(n, [...(attempts.get(n) ?? []), attempt]);
        await apply(n);
        if (n % 50 === 25) throw new Error('bad');
      }),
    ]);

    await Promise.all(range(200).map((n) => application.producer.send('in', { n })));

    expect(await application.settled('Shared', 200)).toMatchObject({ completed: 196, dead: 4 });
    expect(await applied()).toEqual(range(200).filter((n) => n % 50 !== 25));
    for (const [n, seen] of attempts) expect([...new Set(seen)]).toEqual(n % 50 === 25 ? [1, 2] : [1]);
    expect(attempts.get(25)).toEqual([1, 2]);
    expect(managers.size).toBeLessThan(60);
  });

  it("sends with the user's own transaction, and never before a delay", async () => {
    const { settings, dataSource } = await freshDatabase(server);
    const out = sink('out');
    const { producer } = await startApplication({ url, ...settings }, [out.provider]);
    const before = Date.now();

    await producer.send('out', 'delayed', { delay: 200 });
    const failing = dataSource.transaction(async () => {
      await producer.send('out', 'rolled back');
      throw new Error('no');
    });
    await expect(failing).rejects.toThrow('no');
    await dataSource.transaction((manager) => producer.send('out', 'committed', { manager }));
    await out.take(2);

    expect(out.bodies().sort()).toEqual(['committed', 'delayed']);
    expect(Date.now() - before).toBeGreaterThanOrEqual(200);
  });

  it('sends with the transaction of any manager, even one from before the start', async () => {
    const { settings, dataSource } = await freshDatabase(server);
    const early = dataSource.createEntityManager();
    const out = sink('out');
    const { producer } = await startApplication({ url, ...settings }, [out.provider]);
    const runner = dataSource.createQueryRunner();
    const fail = async () => {
      await producer.send('out', 'rolled back');
      throw new Error('no');
    };

    for (const manager of [early, runner.manager]) {
      await expect(manager.transaction(fail)).rejects.toThrow('no');
      await manager.transaction(async (inner) => {
        await expect(inner.transaction(fail)).rejects.toThrow('no');
        await producer.send('out', 'committed', { manager: inner });
      });
    }
    await runner.release();

    await out.take(2);
    expect(out.bodies()).toEqual(['committed', 'committed']);
  });

  it('is suspended while the outbox is gone, and loses no attempt', async () => {
    const { settings, dataSource } = await freshDatabase(server);
    const application = await startApplication({ url, ...settings }, [
      bean('Orders', { destination: 'in', redeliveryAttempts: 0 }, (_, __, producer) =>
        producer.send('out', {}),
      ),
    ]);
    await dataSource.query('ALTER TABLE mdb_outbox RENAME TO away');
    await application.producer.send('in', {});

    const problem = await until(
      () => application.dead[0] ?? application.container.endpoint('Orders').problem,
    );
    expect(problem).toEqual(expect.stringContaining('mdb_outbox'));
    await dataSource.query('ALTER TABLE away RENAME TO mdb_outbox');
    expect(await application.settled('Orders', 1)).toMatchObject({ completed: 1, dead: 0 });
  });

  it('counts as waiting while the data source has no connection for it', async () => {
    const { settings } = await freshDatabase(server);
    const gate = new Gate();
    const { producer, container } = await startApplication({ url, ...settings }, [
      bean('Orders', { destination: 'in', maxPoolSize: 40, maxWaitTime: 50 }, () => gate.pass()),
    ]);
    await Promise.all(range(40).map((n) => producer.send('in', { n })));

    const saturated = () => gate.arrived > 0 && container.endpoint('Orders').pool.saturated;
    await until(saturated, { timeout: 5000 }).catch(gate.open);
    const [{ pool }, running] = [container.endpoint('Orders'), gate.arrived];
    gate.open();
    expect(pool).toMatchObject({ saturated: true, busy: running, waiting: 40 - running });
  });
});

describeDatabases(
  'a role that may not write to the outbox',
  (server) => {
    it('suspends the endpoint until it may, and costs no attempt', async () => {
      const owner = await freshDatabase(server);
      await (await startApplication({ url: 'memory://', ...owner.settings })).close();
      const role = `role_${uniqueName().replaceAll(/\W/g, '_')}`.toLowerCase();
      await owner.dataSource.query(
        `CREATE ROLE ${role}; GRANT CREATE ON SCHEMA public TO ${role}; ` +
          `GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO ${role}; ` +
          `REVOKE INSERT ON mdb_outbox FROM ${role}`,
      );
      const { settings } = await connectTo({ ...owner.options, extra: { options: `-c role=${role}` } });
      const application = await startApplication({ url: `memory://${uniqueName()}`, ...settings }, [
        bean('Orders', { destination: 'in', redeliveryAttempts: 0 }, (_, __, producer) =>
          producer.send('out', {}),
        ),
      ]);
      await application.producer.send('in', {});

      const problem = await until(
        () => application.dead[0] ?? application.container.endpoint('Orders').problem,
      );
      expect(problem).toEqual(expect.stringContaining('permission denied for table mdb_outbox'));
      await owner.dataSource.query(`GRANT INSERT ON mdb_outbox TO ${role}`);
      expect(await application.settled('Orders', 1)).toMatchObject({ completed: 1, dead: 0 });
    });
  },
  ['postgres'],
);

describeDatabases(
  'a swallowed SQL error',
  (server) => {
    it('fails that handler, and not those that share its commit', async () => {
      const { settings, apply, applied, dataSource } = await freshDatabase(server);
      const options = {
        destination: 'in',
        maxPoolSize: 1,
        messagesPerTransaction: 10,
        redeliveryAttempts: 0,
      };
      const application = await startApplication({ url: 'memory://', ...settings }, [
        bean('Careless', options, async ({ n }) => {
          await apply(n);
          if (n === 3) await dataSource.query('SELECT 1 / 0').catch(() => {});
        }),
      ]);

      await Promise.all(range(6).map((n) => application.producer.send('in', { n }, { id: n })));
      await application.settled('Careless', 6);

      expect(await applied()).toEqual([0, 1, 2, 4, 5]);
      expect(application.dead).toMatchObject([{ id: '3' }]);
    });
  },
  ['postgres'],
);

describeDatabases(
  'a database outage',
  (server) => {
    it('suspends the endpoint, and costs no attempt', async () => {
      const proxy = await TcpProxy.start(server.host, server.port);
      const options: any = await server.createDatabase();
      const { settings, apply, applied } = await connectTo({ ...options, port: proxy.port });
      const application = await startApplication({ url: 'memory://', ...settings }, [
        bean('Orders', { destination: 'in', redeliveryAttempts: 0 }, ({ n }) => apply(n)),
      ]);

      proxy.refuse();
      proxy.cut();
      await Promise.all(range(20).map((n) => application.producer.send('in', { n })));
      await until(() => application.container.endpoint('Orders').state === 'suspended');
      expect((await application.health()).status).toBe('down');
      proxy.refuse(false);

      expect(await application.settled('Orders', 20)).toMatchObject({ completed: 20, dead: 0 });
      expect(await applied()).toEqual(range(20));
      await until(async () => (await application.health()).status === 'up');
      await closeApplications().then(closeDatabases);
      await proxy.close();
    });
  },
  ['postgres', 'mariadb'],
);

describeBrokers(
  'a connection that is cut while a handler runs',
  (server) => {
    it('has the message applied once', async () => {
      const proxy = await TcpProxy.start(server.host, server.port);
      const { settings, apply, applied } = await freshDatabase();
      const [destination, gate] = [uniqueName(), new Gate()];
      const out = sink(`${destination}-out`);
      const application = await startApplication({ url: proxy.reroute(server.url), ...settings }, [
        out.provider,
        bean('Orders', { destination }, async (_body, _context, producer) => {
          await gate.pass();
          await apply(1);
          await producer.send(`${destination}-out`, {});
        }),
      ]);
      await application.producer.send(destination, {});
      await until(() => gate.arrived);

      proxy.cut();
      await until(() => application.container.endpoint('Orders').counts.received >= 2);
      gate.open();

      expect(await application.settled('Orders', 2)).toMatchObject({ completed: 1, dead: 0 });
      expect(await applied()).toEqual([1]);
      expect(new Set((await out.take(1)).map(({ id }) => id)).size).toBe(1);
      await application.close();
      await proxy.close();
    });
  },
  REAL_BROKERS,
);

describe('identity', () => {
  it('follows messageId, and dead-letters a message that it gives no id', async () => {
    const { settings, apply, applied } = await freshDatabase();
    const application = await startApplication({ url: 'memory://', ...settings }, [
      bean('Orders', { destination: 'in', maxPoolSize: 1, messageId: ({ key }) => key }, ({ n }) => apply(n)),
    ]);

    const keys = ['a', 'A', 'a', 7, ' ', undefined, {}];
    for (const [n, key] of keys.entries()) await application.producer.send('in', { n, key });
    await application.settled('Orders', keys.length);

    expect(await applied()).toEqual([0, 1, 3]);
    expect(application.dead.map(({ reason }) => reason)).toEqual(Array(3).fill('unidentifiable'));
  });

  it('is not kept with transactional: false, nor are writes rolled back', async () => {
    const { settings, apply, applied } = await freshDatabase();
    const application = await startApplication({ url: 'memory://', ...settings }, [
      bean(
        'Plain',
        { destination: 'in', transactional: false, redeliveryInterval: 0 },
        async (_, { attempt }) => {
          await apply(attempt);
          if (attempt === 1) throw new Error('again');
        },
      ),
    ]);

    await Promise.all([1, 2].map(() => application.producer.send('in', {}, { id: 'same' })));
    await application.settled('Plain', 2);

    expect(await applied()).toEqual([1, 1, 2, 2]);
  });
});
