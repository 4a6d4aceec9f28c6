import { DataSource, type DataSourceOptions } from 'typeorm';
import type { DatabaseServer } from './servers/index.js';

const open = new Set<DataSource>();

/** Pass it to `afterEach`, after the applications have closed. */
export async function closeDatabases(): Promise<void> {
  const dataSources = [...open].filter(({ isInitialized }) => isInitialized);
  open.clear();
  await Promise.all(dataSources.map((dataSource) => dataSource.destroy()));
}

/** A connection to a database with one table, `applied`, which has no key and so shows every repeat. */
export async function connectTo(options: DataSourceOptions) {
  const dataSource = await new DataSource(options).initialize();
  open.add(dataSource);
  await dataSource.query('CREATE TABLE IF NOT EXISTS applied (n integer)');
  return {
    options,
    dataSource,
    /** To spread into the module's options. */
    settings: { dataSource, application: 'test' },
    apply: (n: number) => dataSource.query(`INSERT INTO applied VALUES (${Number(n)})`),
    applied: async (): Promise<number[]> =>
      (await dataSource.query('SELECT n FROM applied ORDER BY n')).map(({ n }) => Number(n)),
  };
}

export async function freshDatabase(server?: DatabaseServer) {
  return connectTo(server ? await server.createDatabase() : { type: 'sqljs' });
}
