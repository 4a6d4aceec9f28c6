import { type INestApplication, Logger } from '@nestjs/common';
import { MessageProducer } from 'nestjs-message-driven';
import { randomUUID } from 'node:crypto';
import { CONSOLE_TOKEN } from '../console/console-token.guard.js';

const logger = new Logger('Sample');

const SEED_ORDERS = [
  { product: 'coffee', amount: 12.5 },
  { product: 'coffee', amount: 25 },
  { product: 'tea', amount: 8, card: 'flaky' },
  { product: 'cake', amount: -3 },
];

/** Says what to try, and places a few orders so that there is something to see. */
export async function showAround(app: INestApplication): Promise<void> {
  const url = await app.getUrl();
  const place = (order: object): string => `curl ${url}/orders --json '${JSON.stringify(order)}'`;
  logger.log(`Listening on ${url}. Try these next:

  Open the console   ${url}/console?token=${CONSOLE_TOKEN}
  Place an order     ${place({ product: 'coffee', amount: 12.5 })}
  See a redelivery   ${place({ product: 'tea', amount: 8, card: 'flaky' })}
  See a bad one die  ${place({ product: 'cake', amount: -3 })}
  Read the results   curl ${url}/invoices ${url}/sales
  Check the pools    curl ${url}/health
`);

  // New ids, since a database that outlives this process would know the last run's orders as duplicates.
  const run = randomUUID().slice(0, 4);
  const producer = app.get(MessageProducer);
  await Promise.all(
    SEED_ORDERS.map((order, index) => producer.send('orders', { id: `seed-${run}-${index + 1}`, ...order })),
  ).catch((error: Error) => logger.warn(`The first orders were not placed: ${error.message}`));
}
