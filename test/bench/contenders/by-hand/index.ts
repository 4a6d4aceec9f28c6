// stompit and TypeORM, with no framework: a message is acknowledged only when its effects are durable.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Order } from '../../order.js';
import type { Prepare } from '../contender.js';
import { PlannedFailure, RETRY_WAIT } from '../tally.js';
import { Client } from './client.js';
import { Lanes, Pool } from './scheduling.js';

export const prepare: Prepare = async (job, tally, dataSource) => {
  const [consumer, producer] = await Promise.all([Client.connect(job), Client.connect(job)]);
  const store = dataSource && (await (await import('./stores.js')).storeFor(job, dataSource));
  // SQLite has one connection, on which transactions can't overlap.
  const pool = new Pool(dataSource && /sql(ite|js)/.test(job.database) ? 1 : job.poolSize);
  const lanes = new Lanes();

  async function process(order: Order, id: string): Promise<void> {
    try {
      await pool.run(() => tally.handle(order, store && (() => store(order, id))));
    } catch (error) {
      if (!(error instanceof PlannedFailure)) throw error;
      return sleep(RETRY_WAIT).then(() => process(order, id));
    }
    // Outside the pool, so that only the prefetch bounds the confirmations in flight.
    if (job.work === 'forward' || job.work === 'replay') await producer.send(job.output, order);
  }

  const hasNothingToAwait = job.work === 'consume' && !job.handlerTime && !job.failing;
  const subscribe = (): void =>
    consumer.subscribe((order, id) => {
      if (hasNothingToAwait) return tally.handle(order);
      return job.keys ? lanes.run(order.customer, () => process(order, id)) : process(order, id);
    });

  if (job.work === 'latency') subscribe();
  return {
    start() {
      if (job.work === 'send') return tally.callAtOnce((order) => producer.send(job.output, order));
      if (job.work === 'latency') return tally.sendOneByOne((order) => producer.send(job.queue, order));
      return subscribe();
    },
    stop: () => consumer.close().then(() => producer.close()),
  };
};
