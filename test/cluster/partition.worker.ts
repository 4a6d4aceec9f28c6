import type { MessageContext, MessageProducer } from '../../lib/index.js';
import { bean } from '../support/application.js';
import { die, newToken, record, report, runWorker, settings } from '../support/workers/run-worker.js';
import type { WorkerSettings } from '../support/workers/worker-process.js';

export interface PartitionSettings extends WorkerSettings {
  /** The prefix of the queues. */
  queue: string;
  /** The gateway has none. It passes each request on as an order from its `source`. */
  partition?: string;
  /** The process dies once this order is committed, with its invoice unsent. */
  fatal?: number;
}

export interface Order {
  n: number;
  source: string;
  fails?: 'once' | 'always';
}

const { queue, partition, fatal } = settings as PartitionSettings;
const [orders, invoices] = [`${queue}.orders`, `${queue}.invoices`];

function apply(stage: string, { n, source }: Order, context: MessageContext): Promise<void> {
  report('saw', source);
  return record(stage, context, { n, token: newToken() });
}

async function takeOrder(order: Order, context: MessageContext, producer: MessageProducer): Promise<void> {
  await apply('order', order, context);
  await producer.send(invoices, order);
  if (order.fails === 'always' || (order.fails && context.attempt === 1)) throw new Error('Out of stock');
  if (order.n === fatal) context.afterCommit(die);
}

// Both partitions get the same ids, so a log that mixed them up would drop orders as duplicates.
const gateway = bean('Gateway', { destination: `${queue}.requests` }, (order: Order, _context, producer) =>
  producer.send(orders, order, { source: order.source, id: order.n }),
);

await runWorker(
  partition
    ? [
        bean('Orders', { destination: orders, redeliveryAttempts: 2, redeliveryInterval: 600 }, takeOrder),
        bean('Invoices', { destination: invoices }, (order, context) => apply('invoice', order, context)),
      ]
    : [gateway],
  {
    partition,
    partitioning: {
      routes: [{ partition: 'development', from: ['10.20.0.0/16'] }],
      default: 'production',
      destinations: [orders, invoices],
    },
    transactions: { recoveryInterval: 200 },
  },
  (container) => container.on('sent', ({ body }) => report('saw', JSON.parse(String(body)).source)),
);
