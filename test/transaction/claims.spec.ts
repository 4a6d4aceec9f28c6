import { jest } from '@jest/globals';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeDatabases } from '../support/servers/index.js';
import { until } from '../support/until.js';
import { gate, logged, outgoing, SERVERS, useDatabase } from './fixture.js';

describeDatabases('claims', (server) => {
  const { start } = useDatabase(server);

  it('commits a message once, and forgets a claim that rolled back', async () => {
    const app = await start();
    const failure = new Error('no');
    const failing = app.handle('a', () => app.write('first').then(() => Promise.reject(failure)));
    await expect(failing).rejects.toBe(failure);
    expect((await app.handle('a', () => app.write('second'))).claims).toEqual(['claimed']);
    expect((await app.handle('a', () => app.write('third'))).claims).toEqual(['duplicate']);
    expect(await app.written()).toEqual(['second']);
  });

  it('tells apart ids that are long, non-ASCII, alike or hostile', async () => {
    const app = await start();
    const long = 'x'.repeat(100_000);
    const ids = [
      'a',
      'A',
      'a ',
      'é',
      'e\u0301',
      '😀',
      '😁',
      '\ud800',
      '\ud801',
      '\0',
      "');--",
      long,
      `${long}y`,
    ];
    const messages = ids.map((id) => logged(id));
    expect((await app.handle(messages)).claims).toEqual(ids.map(() => 'claimed'));
    expect((await app.handle(messages)).claims).toEqual(ids.map(() => 'duplicate'));
  });

  it('keeps sources, applications and partitions apart', async () => {
    const app = await start();
    await app.handle('a');
    expect((await app.handle([logged('a', { source: 'Orders' })])).claims).toEqual(['claimed']);
    for (const other of [{ application: 'other' }, { partition: 'development' }])
      expect((await (await start(other)).handle('a')).claims).toEqual(['claimed']);
    expect((await (await start()).handle('a')).claims).toEqual(['duplicate']);
  });

  it('stores the key that earlier releases stored', async () => {
    const app = await start({ application: 'billing' });
    await app.handle('chosen:42');
    const [{ id }] = await app.dataSource.query('SELECT id FROM mdb_inbox');
    expect(typeof id === 'string' ? id.replaceAll('-', '') : Buffer.from(id).toString('hex')).toBe(
      'd0464f418e310fefd3c65b10db8aac57',
    );
  });

  it('finds duplicates within a batch of thousands', async () => {
    const app = await start();
    await app.handle('7');
    const messages = Array.from({ length: 12_000 }, (_, i) => logged(String(i % 11_999)));
    const { claims } = await app.handle(messages);
    expect(claims.flatMap((claim, i) => (claim === 'claimed' ? [] : [i, claim]))).toEqual(
      [7, 11_999].flatMap((i) => [i, 'duplicate']),
    );
  });

  it('applies equal anonymous messages unless one was a redelivery', async () => {
    const app = await start();
    const fresh = (id: string) => logged(id, { anonymous: true });
    const again = (id: string) => logged(id, { anonymous: true, redelivered: true });
    const together = await app.handle([fresh('a'), fresh('a'), again('a'), again('b'), fresh('b')]);
    expect(together.claims).toEqual(['claimed', 'claimed', 'ambiguous', 'claimed', 'ambiguous']);
    const later = await app.handle([fresh('a'), again('a'), fresh('b')]);
    expect(later.claims).toEqual(['claimed', 'ambiguous', 'ambiguous']);
  });

  it('renews the record that equal anonymous messages share', async () => {
    const app = await start();
    await app.handle([logged('a', { anonymous: true })]);
    await app.dataSource.query('UPDATE mdb_inbox SET claimed_at = claimed_at - 120000');
    const [before] = await app.dataSource.query('SELECT claimed_at FROM mdb_inbox');
    await app.handle([logged('a', { anonymous: true })]);
    const [after] = await app.dataSource.query('SELECT claimed_at FROM mdb_inbox');
    expect(after.claimed_at - before.claimed_at).toBeGreaterThan(60_000);
  });

  if (server.port)
    it("stamps a record with the database's time, whatever this process's clock says", async () => {
      const clock = jest.spyOn(Date, 'now').mockImplementation(() => Math.floor(performance.now()));
      const app = await start();
      await app.handle('a').finally(() => clock.mockRestore());
      const [record] = await app.dataSource.query('SELECT claimed_at FROM mdb_inbox');
      expect(Math.abs(record.claimed_at - Date.now())).toBeLessThan(60_000);
    });

  it('remembers attempts and crashes across instances', async () => {
    const [a, b] = [await start(), await start()];
    const [one, two] = [logged('1'), logged('2')];
    await a.log.recordFailure([{ ...one, attempts: 2 }]);
    await a.log.recordStart([one, one]);
    await a.log.recordStart([one]);
    expect(await a.log.recall([one])).toEqual([{ attempts: 2, crashes: 0 }]);
    expect(await b.log.recall([two, one])).toEqual([
      { attempts: 0, crashes: 0 },
      { attempts: 2, crashes: 1 },
    ]);
    await b.log.recordStart([one]);
    expect(await a.log.recall([one])).toEqual([{ attempts: 2, crashes: 2 }]);
    await a.log.recordFailure([{ ...one, attempts: 3 }]);
    expect(await b.log.recall([one])).toEqual([{ attempts: 3, crashes: 0 }]);
  });

  it('counts no crash for an instance that stopped in order', async () => {
    const [a, b] = [await start(), await start()];
    await a.log.recordStart([logged('1')]);
    await a.transactions.stop();
    expect(await b.log.recall([logged('1')])).toEqual([{ attempts: 0, crashes: 0 }]);
  });

  it('forgets at once, and keeps what is recorded afterwards', async () => {
    const app = await start();
    await app.log.recordFailure([logged('1', { attempts: 4 }), logged('2', { attempts: 4 })]);
    app.log.forget([logged('1'), logged('2')]);
    expect(await app.log.recall([logged('1')])).toEqual([{ attempts: 0, crashes: 0 }]);
    await app.log.recordFailure([logged('1', { attempts: 1 })]);
    await app.transactions.stop();
    expect(await app.log.recall([logged('1')])).toEqual([{ attempts: 1, crashes: 0 }]);
    expect(await app.count('mdb_attempts')).toBe(1);
  });

  it("purges old records, but none in doubt and no other application's", async () => {
    const other = await start({ application: 'other' });
    await other.handle('kept');
    const writer = await start();
    await writer.handle('in doubt', (unit) => unit.outgoing.push(outgoing('x', { broker: 'silent' })));
    await writer.handle(Array.from({ length: 2500 }, (_, i) => logged(String(i))));
    await writer.log.recordFailure([logged('failed', { attempts: 1 })]);
    const app = await start({ retention: 1 });
    await until(async () => (await app.count('mdb_inbox')) <= 2 && (await app.count('mdb_attempts')) === 0);
    expect((await app.handle('in doubt')).claims).toEqual(['duplicate']);
    expect((await other.handle('kept')).claims).toEqual(['duplicate']);
  });
});

describeDatabases(
  'claims by two instances',
  (server) => {
    const { start } = useDatabase(server);

    it.each([
      ['commits', 'duplicate', ['a']],
      ['fails', 'claimed', ['b']],
    ])('waits for the one that runs the message, which %s', async (outcome, claim, written) => {
      const [a, b] = [await start(), await start()];
      const running = gate();
      const first = a.handle('m', async () => {
        await a.write('a');
        running.open();
        await sleep(200);
        if (outcome === 'fails') throw new Error('no');
      });
      first.catch(() => {});
      await running.opened;
      expect((await b.handle('m', () => b.write('b'))).claims).toEqual([claim]);
      expect(await a.written()).toEqual(written);
    });

    it('gives each message of overlapping batches to one of them, without a deadlock', async () => {
      const [a, b] = [await start(), await start()];
      for (let round = 0; round < 5; round++) {
        const messages = Array.from({ length: 2000 }, (_, i) => logged(`${round}.${i}`));
        const results = await Promise.all([a.handle(messages), b.handle(messages.toReversed())]);
        expect(results.flatMap(({ claims }) => claims).filter((claim) => claim === 'claimed')).toHaveLength(
          2000,
        );
      }
    });
  },
  SERVERS,
);
