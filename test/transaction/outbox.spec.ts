import { randomBytes } from 'node:crypto';
import { DataSource } from 'typeorm';
import { RolledBackError, SendRefusedError } from '../../lib/common/errors.js';
import { LIMITS } from '../../lib/common/limits.js';
import type { OutgoingMessage } from '../../lib/message/message.js';
import { UnitOfWork } from '../../lib/transaction/unit-of-work.js';
import { describeDatabases } from '../support/servers/index.js';
import { until } from '../support/until.js';
import { gate, idsOf, type Instance, outgoing, useDatabase } from './fixture.js';

const NOTHING = { inDoubt: 0, overdue: 0, scheduled: 0 };
const fail = () => Promise.reject(new Error('no'));
const swallow = () => {};

const commit = async (app: Instance, id: string, messages: OutgoingMessage[]) =>
  (await app.handle(id, (unit) => messages.forEach((message) => unit.outgoing.push(message)))).commit;

describeDatabases('the outbox', (server) => {
  const { start } = useDatabase(server);

  /** Commits as a process that dies before it sends. */
  async function abandon(messages: OutgoingMessage[]) {
    const dead = await start();
    await dead.transactions.stop();
    await commit(dead, 'a', messages);
  }

  /** An instance whose first recovery is over. */
  async function startIdle(...overrides: Parameters<typeof start>) {
    const app = await start(...overrides);
    await app.transactions.recover();
    return app;
  }

  it('holds a transaction in doubt until its messages are confirmed', async () => {
    const app = await start({ inDoubtThreshold: 50 });
    const committed = await commit(app, 'a', [outgoing('x'), outgoing('y')]);
    expect(await app.transactions.recover()).toBe(0);
    const [doubt, ...others] = await app.transactions.inDoubt();
    expect(others).toEqual([]);
    expect(doubt).toMatchObject({ source: 'orders', error: undefined });
    expect(doubt!.messages).toEqual(
      ['x', 'y'].map((id) => ({ id, broker: 'default', destination: 'invoices' })),
    );
    expect(Math.abs(doubt!.since.getTime() - Date.now())).toBeLessThan(60_000);
    await until(async () => (await app.transactions.status()).overdue === 1);
    committed.settle(committed.outgoing);
    await until(async () => (await app.transactions.status()).inDoubt === 0);
    expect(app.sent).toEqual([]);
  });

  it('recovers at start, byte for byte and in order', async () => {
    const messages = [
      outgoing("é😀'\\?$1\0", { body: Buffer.from([0, 10, 255, 39, 92]), form: 'bytes', expiresAt: 2 ** 50 }),
      outgoing('empty', { body: Buffer.alloc(0), persistent: false }),
      outgoing('topic', { destination: { kind: 'subscription', name: 'n', subscription: 's' } }),
    ];
    const largest = outgoing('largest', { body: randomBytes(LIMITS.bodyBytes), form: 'bytes' });
    await abandon([largest, ...messages]);
    const app = await start();
    await until(async () => (await app.count('mdb_outbox')) === 0);
    expect(app.sent[0]!.body.equals(largest.body)).toBe(true);
    expect(app.sent.slice(1)).toEqual(messages);
  });

  it('gives a duplicate what its first commit left unsent', async () => {
    const app = await start();
    app.down.add('default');
    const first = await commit(app, 'a', [outgoing('x'), outgoing('y')]);
    first.settle(first.outgoing.slice(0, 1));
    await until(async () => (await app.count('mdb_outbox')) === 1);
    await app.transactions.recover();
    const second = await commit(app, 'a', []);
    expect(second.outgoing).toEqual([outgoing('y')]);
    second.settle(second.outgoing);
    await until(async () => (await app.count('mdb_outbox')) === 0);
  });

  if (server.port)
    it('gives a duplicate nothing that was confirmed while it read the outbox', async () => {
      const app = await startIdle();
      const first = await commit(app, 'a', [outgoing('x')]);
      app.dataSource.subscribers.push({
        async afterQuery({ query }) {
          if (!query.includes('ordinal, payload FROM')) return;
          first.settle(first.outgoing);
          await app.transactions.inDoubt();
        },
      });

      const second = await commit(app, 'a', []);

      expect([second.outgoing, await app.count('mdb_outbox')]).toEqual([[], 0]);
    });

  it('sends each message once when instances recover together, and none of another application', async () => {
    const apps = [await startIdle(), await startIdle(), await startIdle()];
    const stranger = await startIdle({ application: 'other' });
    const messages = Array.from({ length: 1200 }, (_, i) => outgoing(String(i)));
    await abandon(messages);
    expect(await stranger.transactions.recover()).toBe(0);
    await Promise.all(apps.map((app) => app.transactions.recover()));
    await until(async () => (await stranger.count('mdb_outbox')) === 0);
    expect(idsOf(apps.flatMap((app) => app.sent)).sort()).toEqual(idsOf(messages).sort());
  });

  it('lets no refused message and no broker that is down hold up the others', async () => {
    const app = await startIdle();
    app.down.add('away');
    const stuck = (broker: string) => Array.from({ length: 300 }, (_, i) => outgoing(broker + i, { broker }));
    await abandon([...stuck('away'), ...stuck('dying'), ...stuck('silent'), outgoing('x')]);
    await app.transactions.recover();
    await until(() => app.sent.length > 0);
    expect(idsOf(app.sent)).toEqual(['x']);
    app.down.delete('away');
    expect(await app.transactions.recover()).toBe(300);
  });

  it('keeps a refused message in doubt with its error, and logs that once', async () => {
    const app = await startIdle();
    const refused = outgoing('x', { destination: { kind: 'queue', name: 'forbidden' } });
    (await commit(app, 'a', [refused, outgoing('y')])).settle([]);
    await until(() => app.logs.some((line) => line.includes('forbidden')));
    await app.transactions.recover();
    expect(idsOf(app.sent)).toEqual(['y']);
    await until(async () => (await app.count('mdb_outbox')) === 1);
    expect(await app.transactions.inDoubt()).toMatchObject([
      { error: 'Not allowed: é', messages: [{ id: 'x' }] },
    ]);
    expect(app.logs.filter((line) => line.includes('forbidden'))).toHaveLength(1);
  });

  it('sends delayed messages when they are due, and never before', async () => {
    const app = await start();
    const due = (wait: number) => outgoing(String(wait), { notBefore: Date.now() + wait });
    const [soon, later] = [due(600), due(900)];
    const committed = await commit(app, 'a', [due(10 ** 12), later, due(-1)]);
    await app.transactions.schedule(soon);
    expect(committed.outgoing).toContainEqual(outgoing('-1'));
    committed.settle(committed.outgoing.filter(({ headers }) => headers.mdb_id === '-1'));
    await app.transactions.recover();
    await until(() => app.sent.length === 2);
    expect(app.sent).toEqual(expect.arrayContaining([outgoing('600'), outgoing('900')]));
    for (const { headers, notBefore } of [soon, later])
      expect(app.sentAt[idsOf(app.sent).indexOf(headers.mdb_id)]).toBeGreaterThanOrEqual(notBefore!);
    await until(async () => (await app.count('mdb_outbox')) === 1);
    expect(await app.transactions.status()).toEqual({ ...NOTHING, scheduled: 1 });
    expect(await app.transactions.inDoubt()).toEqual([]);
  });

  it('sends a message whose delay ends while it is being stored', async () => {
    const app = await startIdle();
    const large = outgoing('large', { body: Buffer.alloc(4_000_000), notBefore: Date.now() + 10 ** 9 });
    const { commit } = await app.handle('a', (unit) =>
      unit.outgoing.push(large, outgoing('x', { notBefore: Date.now() + 3 })),
    );
    await until(() => idsOf([...commit.outgoing, ...app.sent]).includes('x'));
  });

  it('finds by polling what a dead instance left', async () => {
    const app = await startIdle({ recoveryInterval: 50 });
    const dead = await start({ recoveryInterval: 50 });
    await dead.transactions.stop();
    await commit(dead, 'a', [outgoing('now'), outgoing('later', { notBefore: Date.now() + 200 })]);
    await until(() => app.sent.length === 2);
    expect(idsOf(app.sent).sort()).toEqual(['later', 'now']);
  });

  describe("in the application's own transaction", () => {
    it('sends what commits, and nothing of a rollback or of a failed savepoint', async () => {
      const app = await start();
      const { dataSource, transactions } = app;
      await dataSource
        .transaction(() => transactions.enlist(outgoing('undone'), undefined)!.then(fail))
        .catch(swallow);
      await dataSource.transaction(async (manager) => {
        await transactions.enlist(outgoing('ambient'), undefined);
        await manager
          .transaction(() => transactions.enlist(outgoing('inner'), manager)!.then(fail))
          .catch(swallow);
        void transactions.enlist(outgoing('not awaited'), manager);
        expect(app.sent).toEqual([]);
      });
      const runner = dataSource.createQueryRunner();
      for (const end of ['rollbackTransaction', 'commitTransaction'] as const) {
        await runner.startTransaction();
        await transactions.enlist(outgoing(end), runner.manager);
        await runner[end]();
      }
      await runner.release();
      await until(async () => (await app.count('mdb_outbox')) === 0);
      expect(idsOf(app.sent).sort()).toEqual(['ambient', 'commitTransaction', 'not awaited']);
    });

    it('keeps transactions that run at once apart', async () => {
      const app = await start();
      const run = (i: number) =>
        app.dataSource.transaction(async () => {
          await app.transactions.enlist(outgoing(String(i)), undefined);
          if (i % 2) await fail();
        });
      await Promise.allSettled([0, 1, 2, 3, 4].map(run));
      await until(async () => (await app.count('mdb_outbox')) === 0);
      expect(idsOf(app.sent).sort()).toEqual(['0', '2', '4']);
    });

    if (server.port)
      it('holds up no other message while it stays open', async () => {
        const app = await start();
        await app.dataSource.transaction(async (manager) => {
          await app.transactions.enlist(outgoing('open'), manager);
          const committed = await commit(app, 'a', [outgoing('x'), outgoing('y'), outgoing('z')]);
          committed.settle(committed.outgoing.slice(1));
          await until(async () => (await app.count('mdb_outbox')) === 0, { timeout: 20_000 });
          expect(idsOf(app.sent)).toEqual(['x']);
        });
      });

    it('holds a delayed message', async () => {
      const app = await start();
      const notBefore = Date.now() + 300;
      await app.dataSource.transaction((manager) =>
        app.transactions.enlist(outgoing('x', { notBefore }), manager)!,
      );
      await until(() => app.sent.length === 1);
      expect(app.sentAt[0]).toBeGreaterThanOrEqual(notBefore);
    });

    it('refuses a send that comes after the rollback', async () => {
      const app = await start();
      const ended = gate();
      let late!: Promise<unknown>;
      const failing = app.dataSource.transaction(() => {
        late = ended.opened.then(() => app.transactions.enlist(outgoing('x'), undefined));
        return fail();
      });
      await failing.catch(() => ended.open());
      await expect(late).rejects.toThrow(RolledBackError);
    });

    it("declines where there is none, or where it is a handler's", async () => {
      const app = await start();
      const enlist = (manager?: any) => app.transactions.enlist(outgoing('x'), manager);
      expect([enlist(), enlist(app.dataSource.manager)]).toEqual([undefined, undefined]);
      const { commit } = await app.handle('a', async (unit) => {
        await app.dataSource.transaction(async (inner) => {
          expect([enlist(), enlist(inner), enlist(unit.manager)]).toEqual([undefined, undefined, undefined]);
        });
        await UnitOfWork.outside(() => enlist(unit.manager));
      });
      expect(idsOf(commit.outgoing)).toEqual(['x']);
    });

    it("refuses another data source's manager", async () => {
      const app = await start();
      const other = await new DataSource({ type: 'sqljs' }).initialize();
      const sending = other.transaction((manager) => app.transactions.enlist(outgoing('x'), manager)!);
      await expect(sending).rejects.toThrow(SendRefusedError);
      await other.destroy();
    });
  });
});
