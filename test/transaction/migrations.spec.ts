import type { DataSource } from 'typeorm';
import { ConfigurationError } from '../../lib/common/errors.js';
import { messageDrivenMigrations } from '../../lib/transaction/migrations/index.js';
import { describeDatabases } from '../support/servers/index.js';
import { Instance, outgoing, useDatabase } from './fixture.js';

describeDatabases('migrations', (server) => {
  const { connect, create, start } = useDatabase(server);

  it('run once when ten instances start together', async () => {
    const apps: Instance[] = [];
    // SQLite's lock blocks the whole process, so there the instances share a connection.
    if (server.name === 'better-sqlite3') apps.push(...Array(10).fill(await create()));
    else for (let i = 0; i < 10; i++) apps.push(await create());
    await Promise.all(apps.map((app) => app.transactions.start()));
    expect([...new Set(apps)].flatMap((app) => app.logs)).toEqual(['Migrated the mdb_ tables']);
    expect(await apps[0]!.count('mdb_migrations')).toBe(1);
  });

  it('can be left to the team, and the start says what to run', async () => {
    const app = await create({ migrate: false, dataSource: { migrations: messageDrivenMigrations } });
    const refusal = await app.transactions.start().catch((error) => error);
    expect(refusal).toBeInstanceOf(ConfigurationError);
    expect(refusal.message).toMatch(/messageDrivenMigrations.*migration:run/);
    await app.dataSource.runMigrations();
    await app.transactions.start();
    expect((await app.handle('a')).claims).toEqual(['claimed']);
    await app.transactions.stop();
    await app.dataSource.undoLastMigration();
    expect(await app.dataSource.createQueryRunner().hasTable('mdb_inbox')).toBe(false);
  });

  it("leave tables that synchronize and migration:generate don't touch", async () => {
    const app = await start();
    await app.handle('a');
    expect((await app.dataSource.driver.createSchemaBuilder().log()).upQueries).toEqual([]);
    await app.dataSource.synchronize();
    expect((await app.handle('a')).claims).toEqual(['duplicate']);
  });

  if (server.name === 'postgres')
    it("use the data source's schema, wherever a handler's search_path points", async () => {
      await (await connect()).query('CREATE SCHEMA "Billing"');
      const app = await start({ dataSource: { schema: 'Billing' } });
      await app.handle('a', async (unit) => {
        await app.dataSource.query('SET LOCAL search_path = tenant');
        unit.outgoing.push(outgoing('x'));
      });
      expect(await app.count('"Billing".mdb_outbox')).toBe(1);
      await start({ migrate: false, dataSource: { schema: 'Billing' } });
    });
});

it('refuses any other driver by name', () => {
  const create = () =>
    new Instance({ options: { type: 'mssql' }, createQueryRunner() {} } as unknown as DataSource, {} as any);
  expect(create).toThrow(ConfigurationError);
  expect(create).toThrow(/"mssql".*postgres, mariadb/);
});
