import { DatabaseUnavailableError, RolledBackError } from '../../lib/common/errors.js';
import { PATIENCE } from '../../lib/transaction/connection/patience.js';
import { UnitOfWork } from '../../lib/transaction/unit-of-work.js';
import { describeDatabases } from '../support/servers/index.js';
import { until } from '../support/until.js';
import { gate, idsOf, logged, Note, outgoing, SERVERS, SQLITE, useDatabase } from './fixture.js';

const swallow = () => {};
const DOOMED = /aborted the transaction of OrderBean after an error that the handler caught/;

describeDatabases("a handler's own failures", (server) => {
  const { start } = useDatabase(server);

  it('passes its SQL error through', async () => {
    const app = await start();
    const handling = app.handle('a', () => app.dataSource.query('SELECT * FROM missing'));
    await expect(handling).rejects.toMatchObject({
      message: expect.stringMatching(/^(?!The database).*missing/),
    });
  });

  it.each([0, 1])('commits all or nothing after it swallows an error, with %i sends', async (sends) => {
    const app = await start();
    const handling = app.handle('a', async (unit) => {
      await app.write('a');
      await app.write('a').catch(swallow);
      expect(unit.doom !== undefined).toBe(server.name === 'postgres');
      if (sends) unit.outgoing.push(outgoing('x'));
    });
    if (server.name === 'postgres') await expect(handling).rejects.toThrow(/aborted.*caught: duplicate key/);
    else await handling;
    expect(await app.count('mdb_inbox')).toBe(server.name === 'postgres' ? 0 : 1);
    expect(await app.count('note')).toBe(await app.count('mdb_inbox'));
  });

  if (server.name !== 'mariadb')
    it('passes a deferred constraint through', async () => {
      const app = await start();
      await app.dataSource.query(
        'CREATE TABLE child (parent varchar(100) REFERENCES note (text) DEFERRABLE INITIALLY DEFERRED)',
      );
      const error = await app
        .handle('a', () => app.dataSource.query(`INSERT INTO child VALUES ('x')`))
        .catch((e) => e);
      expect(error.message).toMatch(/foreign key/i);
      expect(error).not.toBeInstanceOf(DatabaseUnavailableError);
      expect((await app.handle('a')).claims).toEqual(['claimed']);
    });

  if ((SQLITE as readonly string[]).includes(server.name))
    it('fails after it swallows an error that rolled back', async () => {
      const app = await start();
      const handling = app.handle('a', async () => {
        await app.write('a');
        await app.dataSource.query(`INSERT OR ROLLBACK INTO note VALUES ('a')`).catch(swallow);
        await app.write('b').catch(swallow);
      });
      await expect(handling).rejects.toThrow(DOOMED);
      expect(await app.written()).toEqual([]);
    });

  if (server.name === 'postgres')
    it('is to blame for idling until the server hangs up', async () => {
      const app = await start();
      const handling = app.handle('a', async (unit) => {
        const client = await unit.manager!.queryRunner!.connect();
        await app.dataSource.query('SET LOCAL idle_in_transaction_session_timeout = 10');
        await new Promise((resolve) => client.once('end', resolve));
      });
      await expect(handling).rejects.toMatchObject({ code: '25P03' });
    });
});

describeDatabases(
  'failures of a database server',
  (server) => {
    const { start, startProxy } = useDatabase(server);
    const usual = { ...PATIENCE };
    afterEach(() => void Object.assign(PATIENCE, usual));

    async function startBehindProxy() {
      const proxy = await startProxy();
      const app = await start({ proxy });
      await app.transactions.recover();
      return { app, proxy };
    }

    it('fails the handler that swallowed a deadlock, and commits nothing of it', async () => {
      const app = await start();
      await app.notes.insert([{ text: '0' }, { text: '1' }]);
      const locked = [gate(), gate()];
      const lock = (row: number) =>
        app.dataSource.query(`SELECT * FROM note WHERE text = '${row}' FOR UPDATE`);
      const results = await Promise.allSettled(
        [0, 1].map((own) =>
          app.handle(String(own), async () => {
            await lock(own);
            locked[own]!.open();
            await locked[1 - own]!.opened;
            await Promise.allSettled([lock(1 - own), app.write(`after ${own}`)]);
          }),
        ),
      );
      const victim = results.findIndex(({ status }) => status === 'rejected');
      expect((results[victim] as PromiseRejectedResult).reason.message).toMatch(DOOMED);
      expect(await app.written()).toEqual(['0', '1', `after ${1 - victim}`]);
    });

    it.each(['INTO .*mdb_inbox', 'INTO .note', 'INTO .*mdb_outbox', 'COMMIT'])(
      'calls a cut at "%s" an outage, and carries on',
      async (statement) => {
        const { app, proxy } = await startBehindProxy();
        const handler = (unit: UnitOfWork) => (unit.outgoing.push(outgoing('x')), app.write('a'));
        void proxy.cutOn(new RegExp(statement));
        await expect(app.handle('a', handler)).rejects.toThrow(DatabaseUnavailableError);
        expect((await app.handle('a', handler)).claims).toEqual(['claimed']);
        expect(await app.written()).toEqual(['a']);
      },
    );

    it('calls it an outage when the handler hides the lost connection', async () => {
      const { app, proxy } = await startBehindProxy();
      const handling = app.handle('a', async () => {
        proxy.cut();
        await app.write('a').catch(() => Promise.reject(new Error('Could not save')));
      });
      await expect(handling).rejects.toThrow(DatabaseUnavailableError);
    });

    it('resolves a COMMIT whose answer was lost by claiming again', async () => {
      const { app, proxy } = await startBehindProxy();
      const messages = [logged('a'), logged('b', { anonymous: true })];
      const handler = (unit: UnitOfWork) => (unit.outgoing.push(outgoing('x')), app.write('a'));
      void proxy.cutOn('COMMIT', { deliver: true });
      await expect(app.handle(messages, handler)).rejects.toThrow(DatabaseUnavailableError);
      const { claims, commit } = await app.handle(messages, handler);
      expect(claims).toEqual(['duplicate', 'ambiguous']);
      expect(idsOf(commit.outgoing)).toEqual(['x']);
      expect(await app.written()).toEqual(['a']);
    });

    it('outlives the loss of idle connections, reports the outage, and settles afterwards', async () => {
      const { app, proxy } = await startBehindProxy();
      const { commit } = await app.handle('a', (unit) => unit.outgoing.push(outgoing('x')));
      proxy.refuse();
      proxy.cut();
      commit.settle(commit.outgoing);
      const calls = [
        app.handle('b'),
        app.log.probe(),
        app.log.recall([logged('b')]),
        app.log.recordStart([logged('b')]),
      ];
      await Promise.all(calls.map((call) => expect(call).rejects.toThrow(DatabaseUnavailableError)));
      expect((await app.transactions.status()).error).toMatch(/unavailable/);
      proxy.refuse(false);
      await app.log.probe();
      await until(async () => (await app.count('mdb_outbox')) === 0);
      expect(app.sent).toEqual([]);
    });

    it('gives up on a database that goes silent', async () => {
      const { app, proxy } = await startBehindProxy();
      Object.assign(PATIENCE, { connection: 200, statement: 200, rollback: 200, status: 200 });
      proxy.stall();
      await expect(app.handle('a')).rejects.toThrow(DatabaseUnavailableError);
      expect((await app.transactions.status()).error).toMatch(/within 200 ms/);
      Object.assign(PATIENCE, usual);
      proxy.resume();
      expect((await app.handle('a')).claims).toEqual(['claimed']);
    });

    it('calls a read-only database an outage', async () => {
      const app = await start({ dataSource: { poolSize: 2 } });
      await app.transactions.stop();
      const readOnly = `SET SESSION ${server.name === 'postgres' ? 'CHARACTERISTICS AS ' : ''}TRANSACTION READ ONLY`;
      for (const call of [() => app.log.probe(), () => app.handle('a')]) {
        const runners = [app.dataSource.createQueryRunner(), app.dataSource.createQueryRunner()];
        for (const runner of runners) await runner.query(readOnly);
        for (const runner of runners) await runner.release();
        await expect(call()).rejects.toThrow(DatabaseUnavailableError);
      }
    });

    it('calls an exhausted pool an outage', async () => {
      const app = await start({ dataSource: { poolSize: 2 } });
      const hogs = [app.dataSource.createQueryRunner(), app.dataSource.createQueryRunner()];
      await Promise.all(hogs.map((hog) => hog.connect()));
      PATIENCE.connection = 100;
      await expect(app.handle('a')).rejects.toThrow(DatabaseUnavailableError);
      Object.assign(PATIENCE, usual);
      await Promise.all(hogs.map((hog) => hog.release()));
      await app.handle('a', () => UnitOfWork.outside(() => app.write('both connections are back')));
    });

    it('stops waiting for a claim at shutdown', async () => {
      const app = await start();
      await app.handle('a', async () => {
        const unit = new UnitOfWork(app, 'Second');
        const claiming = app.log.transact(unit, [logged('a')], async () => unit.close());
        await until(() => unit.manager);
        unit.end('rolled-back');
        await expect(claiming).rejects.toThrow(RolledBackError);
      });
    });

    it('takes no more round trips than its promises need', async () => {
      const app = await start();
      // Stopped, so that nothing in the background is counted.
      await app.transactions.stop();
      const trips = async (...call: Parameters<typeof app.handle>) => {
        const { driver } = app.dataSource as any;
        const obtain = driver.obtainMasterConnection;
        let count = 0;
        driver.obtainMasterConnection = async () => {
          driver.obtainMasterConnection = obtain;
          const obtained = await obtain.call(driver);
          const connection = Array.isArray(obtained) ? obtained[0] : obtained;
          const query = connection.query;
          connection.query = (...args: unknown[]) => (count++, query.apply(connection, args));
          return obtained;
        };
        await app.handle(...call);
        return count;
      };
      const begin = server.name === 'postgres' ? 1 : 2;
      expect(await trips('a', (unit) => unit.manager!.insert(Note, { text: 'a' }))).toBe(begin + 2);
      const batch = Array.from({ length: 5000 }, (_, i) => logged(String(i)));
      expect(await trips(batch, (unit) => unit.outgoing.push(outgoing('x'), outgoing('y')))).toBe(begin + 2);
    });
  },
  SERVERS,
);
