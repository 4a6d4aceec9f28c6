import { createRequire } from 'node:module';
import { DataSource, type DataSourceOptions, EntitySchema } from 'typeorm';
import { BETTER_SQLITE3 } from '../../support/servers/catalog.js';
import type { Job } from '../job.js';
import type { Order } from '../order.js';

export const Invoice = new EntitySchema<Omit<Order, 'note'>>({
  name: 'invoice',
  columns: { id: { type: 'int', primary: true }, customer: { type: 'varchar' }, total: { type: 'int' } },
});

export function invoiceOf({ id, customer, total }: Order): Omit<Order, 'note'> {
  return { id, customer, total };
}

/** Connects for the first round, and clears the invoices for each. */
export async function emptyDatabase(job: Job, connected: DataSource | undefined): Promise<DataSource> {
  const dataSource = connected ?? (await new DataSource(optionsOf(job)).initialize());
  await dataSource.manager.clear(Invoice);
  return dataSource;
}

function optionsOf({ dataSource, poolSize }: Job): DataSourceOptions {
  // A module doesn't survive the trip as JSON.
  const driver =
    dataSource!.type === 'better-sqlite3' ? createRequire(import.meta.url)(BETTER_SQLITE3) : undefined;
  // The connections stay open while the other contenders take their turns.
  const extra = dataSource!.type === 'postgres' ? { idleTimeoutMillis: 0 } : undefined;
  const options = {
    ...dataSource,
    driver,
    extra,
    entities: [Invoice],
    synchronize: true,
    poolSize: poolSize + 4,
  };
  return options as DataSourceOptions;
}
