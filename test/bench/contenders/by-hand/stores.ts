import type { DataSource } from 'typeorm';
import type { Job } from '../../job.js';
import type { Order } from '../../order.js';
import { Invoice, invoiceOf } from '../database.js';

type Store = (order: Order, messageId: string) => Promise<unknown>;

export function storeFor({ batchSize }: Job, dataSource: DataSource): Promise<Store> {
  return batchSize ? storedAggregate(dataSource, batchSize) : withInbox(dataSource);
}

/** A transaction for each message, in which an inbox row keeps a redelivery from being applied twice. */
async function withInbox(dataSource: DataSource): Promise<Store> {
  await dataSource.query('DROP TABLE IF EXISTS inbox');
  await dataSource.query(
    'CREATE TABLE inbox (id varchar(200) PRIMARY KEY, received_at timestamp DEFAULT CURRENT_TIMESTAMP)',
  );
  const claim = `INSERT INTO inbox (id) VALUES (${dataSource.driver.createParameter('id', 0)})`;
  return (order, messageId) =>
    dataSource.transaction(async (manager) => {
      try {
        await manager.query(claim, [messageId]);
      } catch (error) {
        if (/duplicate|unique/i.test(String(error))) return;
        throw error;
      }
      await manager.insert(Invoice, invoiceOf(order));
    });
}

/** Batching as an aggregation repository does it: each arrival rewrites the batch so far. For PostgreSQL. */
async function storedAggregate(dataSource: DataSource, size: number): Promise<Store> {
  await dataSource.query('DROP TABLE IF EXISTS aggregate');
  await dataSource.query("CREATE TABLE aggregate AS SELECT '[]'::text AS orders");
  return (order) =>
    dataSource.transaction(async (manager) => {
      const [stored] = await manager.query('SELECT orders FROM aggregate FOR UPDATE');
      const orders: Order[] = [...JSON.parse(stored.orders), order];
      if (orders.length === size) await manager.insert(Invoice, orders.splice(0).map(invoiceOf));
      await manager.query('UPDATE aggregate SET orders = $1', [JSON.stringify(orders)]);
    });
}
