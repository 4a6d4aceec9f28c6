import { setTimeout as sleep } from 'node:timers/promises';
import { RolledBackError } from '../../lib/common/errors.js';
import { UnitOfWork } from '../../lib/transaction/unit-of-work.js';
import { describeDatabases } from '../support/servers/index.js';
import { gate, idsOf, Note, outgoing, SERVERS, SQLITE, useDatabase } from './fixture.js';

const fail = () => Promise.reject(new Error('no'));
const swallow = () => {};

describeDatabases('joining', (server) => {
  const { start } = useDatabase(server);

  it('takes in every way of querying', async () => {
    const app = await start();
    const { dataSource, notes } = app;
    const writeAll = async (unit: UnitOfWork) => {
      await Promise.all([notes.save({ text: '1' }), dataSource.manager.save(Note, { text: '2' })]);
      await dataSource.createQueryBuilder().insert().into(Note).values({ text: '3' }).execute();
      await dataSource.query(`INSERT INTO note VALUES ('4')`);
      await unit.manager!.insert(Note, { text: '5' });
      await dataSource.transaction((manager) => manager.insert(Note, { text: '6' }));
      const runner = dataSource.createQueryRunner();
      await runner.startTransaction();
      await runner.manager.insert(Note, { text: '7' });
      await runner.commitTransaction();
      await runner.release();
      expect(await notes.count()).toBe(7);
    };
    await expect(app.handle('a', (unit) => writeAll(unit).then(fail))).rejects.toThrow(/^no$/);
    expect(await app.written()).toEqual([]);
    await app.handle('a', writeAll);
    expect(await app.written()).toHaveLength(7);
  });

  it('leaves alone a unit that it did not open', async () => {
    const app = await start();
    const unit = new UnitOfWork(app, 'Untransacted');
    await unit.run(() => app.write('a'));
    unit.end('rolled-back');
    expect(await app.written()).toEqual(['a']);
  });

  it('rolls back the writes, sends and callbacks of a nested transaction, and no others', async () => {
    const app = await start();
    const { commit, unit } = await app.handle('a', async (unit) => {
      const step = async (name: string) => {
        await app.write(name);
        unit.outgoing.push(outgoing(name));
        unit.afterCommit.push(() => name);
      };
      await step('before');
      await app.dataSource.transaction(async (manager) => {
        await step('kept');
        await manager.transaction(() => step('inner').then(() => app.write('kept'))).catch(swallow);
      });
      await Promise.allSettled([
        app.dataSource.transaction(() => app.dataSource.transaction(() => step('undone')).then(fail)),
        unit.manager!.transaction(() => step('sibling')),
      ]);
    });
    expect(await app.written()).toEqual(['before', 'kept', 'sibling']);
    expect(idsOf(commit.outgoing)).toEqual(['before', 'kept', 'sibling']);
    expect(unit.afterCommit.map((callback) => callback())).toEqual(['before', 'kept', 'sibling']);
  });

  it('loses nothing that was done beside a nested transaction which fails', async () => {
    const app = await start();
    const beside = (action: (unit: UnitOfWork) => unknown) => async (unit: UnitOfWork) => {
      const [begun, done] = [gate(), gate()];
      const nested = app.dataSource.transaction(() => (begun.open(), done.opened.then(fail)));
      await begun.opened;
      await action(unit);
      done.open();
      await nested.catch(swallow);
    };
    const { commit } = await app.handle(
      'a',
      beside((unit) => unit.outgoing.push(outgoing('x'))),
    );
    expect(idsOf(commit.outgoing)).toEqual(['x']);
    await expect(
      app.handle(
        'b',
        beside(() => app.write('x')),
      ),
    ).rejects.toThrow(/other code of its own was writing/);
  });

  it('commits no half of a nested transaction', async () => {
    const app = await start();
    const handling = app.handle('a', async () => {
      await app.dataSource.createQueryRunner().startTransaction();
      await app.write('half');
    });
    await expect(handling).rejects.toThrow(/OrderBean returned while a nested transaction was open/);
    expect(await app.written()).toEqual([]);
  });

  it("doesn't let a handler end the transaction", async () => {
    const app = await start();
    const handling = app.handle('a', async (unit) => {
      await app.write('a');
      await expect(unit.manager!.queryRunner!.commitTransaction()).rejects.toThrow(/can't end/);
      await expect(app.dataSource.query(' /* now */ commit')).rejects.toThrow(/would end/);
      if (server.name === 'mariadb') await expect(app.notes.clear()).rejects.toThrow(/TRUNCATE.*would end/);
      await fail();
    });
    await expect(handling).rejects.toThrow(/^no$/);
    expect(await app.written()).toEqual([]);
  });

  it('rejects the queries of a handler that was rolled back, even after the stop', async () => {
    const app = await start();
    const [resume, late] = [gate(), gate<PromiseSettledResult<unknown>[]>()];
    const handling = app.handle('a', async (unit) => {
      await app.write('early');
      unit.end('rolled-back');
      await resume.opened;
      const writes = [app.notes.save({ text: '1' }), unit.manager!.insert(Note, { text: '2' })];
      late.open(await Promise.allSettled([...writes, app.dataSource.transaction(() => app.write('3'))]));
    });
    await expect(handling).rejects.toThrow('timed out');
    await app.transactions.stop();
    resume.open();
    expect(await late.opened).toEqual(
      Array(3).fill({ status: 'rejected', reason: expect.any(RolledBackError) }),
    );
    expect(await app.written()).toEqual([]);
  });

  it('lets work that outlives a commit use the pool', async () => {
    const app = await start();
    let leftover!: Promise<unknown>;
    const { unit } = await app.handle('a', (unit) => {
      const manager = unit.manager!;
      leftover = (async () => {
        for (const text of ['1', '2', '3']) await app.write(text);
        await unit.whenEnded();
        await manager.save(Note, { text: '4' });
        await manager
          .transaction((inner) => inner.insert(Note, { text: 'undone' }).then(fail))
          .catch(swallow);
      })();
    });
    await leftover;
    await unit.manager!.insert(Note, { text: '5' });
    expect(await app.written()).toEqual(['1', '2', '3', '4', '5']);
  });

  it("rolls back no one else's write", async () => {
    const app = await start();
    const running = gate();
    const handling = app.handle('a', async () => {
      await app.write('handler');
      running.open();
      await sleep(100).then(fail);
    });
    await running.opened;
    await Promise.all([
      expect(handling).rejects.toThrow('no'),
      app.write('1'),
      app.notes.save({ text: '2' }),
      app.notes.save({ text: '3' }),
      app.dataSource.transaction(() => sleep(20).then(() => app.write('4'))),
      app.handle('b', () => app.write('5')),
    ]);
    expect(await app.written()).toEqual(['1', '2', '3', '4', '5']);
  });

  it("commits apart from a transaction of the application's own", async () => {
    const app = await start();
    const begun = gate();
    const own = app.dataSource.transaction(async (manager) => {
      await manager.insert(Note, { text: 'own' });
      begun.open();
      await sleep(100).then(fail);
    });
    await begun.opened;
    await Promise.all([own.catch(swallow), app.handle('a', () => app.write('handler'))]);
    expect(await app.written()).toEqual(['handler']);
  });

  it("tells the data source's subscribers of its transactions", async () => {
    const app = await start();
    const events: unknown[] = [];
    app.dataSource.subscribers.push({
      afterTransactionStart: () => void events.push('start'),
      afterInsert: ({ queryRunner, entity }) => void (queryRunner.data.note = entity.text),
      afterTransactionCommit: ({ queryRunner }) => void events.push(queryRunner.data.note),
      afterTransactionRollback: () => void events.push('rollback'),
    });
    await app.handle('a', () => app.write('committed'));
    await app.handle('b', fail).catch(swallow);
    expect(events).toEqual(['start', 'committed', 'start', 'rollback']);
  });

  it('restores the data source when it stops', async () => {
    const app = await start();
    await app.handle('a', () => app.write('a'));
    await app.transactions.stop();
    expect(Object.hasOwn(app.dataSource, 'createQueryRunner')).toBe(false);
    expect(Object.hasOwn(app.dataSource.manager, 'transaction')).toBe(false);
  });
});

describeDatabases(
  'joining with a pool',
  (server) => {
    const { start, create } = useDatabase(server);

    it('leaves connections for the application and for outsideTransaction', async () => {
      const app = await start({ dataSource: { poolSize: 4 } });
      let [running, most] = [0, 0];
      const handlers = Array.from({ length: 12 }, (_, i) =>
        app.handle(String(i), async () => {
          most = Math.max(most, ++running);
          await UnitOfWork.outside(() => app.write(`outside ${i}`));
          await app.write(`inside ${i}`);
          running--;
          await fail();
        }),
      );
      await Promise.allSettled(handlers);
      expect(most).toBeLessThanOrEqual(2);
      expect(await app.written()).toEqual(Array(12).fill(expect.stringMatching(/^outside/)));
    });

    it('refuses a pool of one', async () => {
      await expect(create({ dataSource: { poolSize: 1 } })).rejects.toThrow(/poolSize to 2/);
    });

    it('stops a long query at a timeout, and frees the message at once', async () => {
      const app = await start({ dataSource: { poolSize: 2 } });
      const query = gate<unknown>();
      const handling = app.handle('a', async (unit) => {
        await app.write('a');
        setTimeout(() => unit.end('rolled-back'), 100);
        await app.dataSource
          .query(`SELECT ${server.name === 'postgres' ? 'pg_' : ''}sleep(600)`)
          .catch(query.open);
      });
      await expect(handling).rejects.toThrow('timed out');
      expect(await query.opened).toBeInstanceOf(RolledBackError);
      expect((await app.handle('a', () => app.write('a'))).claims).toEqual(['claimed']);
      expect(await app.written()).toEqual(['a']);
    });
  },
  SERVERS,
);

describeDatabases(
  'joining on one connection',
  (server) => {
    const { start } = useDatabase(server);

    it('refuses a query outside the transaction, which could never run', async () => {
      const app = await start();
      const handling = app.handle('a', () => UnitOfWork.outside(() => app.write('a')));
      await expect(handling).rejects.toThrow(/OrderBean .* SQLite's only connection/);
    });

    it("gets its turn between the application's transactions", async () => {
      const app = await start();
      let handled = false;
      const busy = async () => {
        while (!handled) await app.dataSource.transaction(() => sleep(1));
      };
      await Promise.all([busy(), busy(), app.handle('a', () => app.write('a')).then(() => (handled = true))]);
      expect(await app.written()).toEqual(['a']);
    });

    it('reports its status while a handler has the connection', async () => {
      const app = await start();
      await app.handle('a', async () => expect((await app.transactions.status()).error).toBeUndefined());
    });
  },
  SQLITE,
);
