import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { WorkerProcess } from '../support/workers/worker-process.js';
import { brokerOption, conclude, describeViolations, readOptions } from './command-line.js';
import { settle } from './settle.js';
import { onSite, type Site } from './site.js';
import type { Vitals } from './vitals.js';

const ENTRY = new URL('./soak.worker.ts', import.meta.url);
const ORDERS_A_SECOND = 50;
const SECONDS_BETWEEN_CUTS = 3;
/** Enough for the code to be compiled, and for the buffers of a fixed size to fill. */
const WARM_UP = { seconds: 20, ordersASecond: 400 };
/** What may come and go in a healthy process. One leak for each reconnection is more, within a minute. */
const SLACK = { heapKilobytes: 3072, timers: 4, listeners: 8, sockets: 2, connections: 2 };

const { broker, minutes, sabotage } = readOptions({
  broker: brokerOption,
  minutes: z.coerce.number().min(0.5).max(1440).default(30),
  sabotage: z.enum(['leak']).optional(),
});

/** Returns how often it cut connections: the broker's and the database's in turn. */
async function load({ feeder, proxies, ledger }: Site, seconds: number, rate: number): Promise<number> {
  const end = performance.now() + seconds * 1000;
  let cuts = 0;
  for (let second = 1; performance.now() < end; second++) {
    // On a busy machine the load gives way, so that no backlog is left for the end.
    await feeder.feedUpTo(Math.min(feeder.accepted, (await ledger.highest('order')) + rate) + rate);
    if (second % SECONDS_BETWEEN_CUTS === 0) (cuts++ % 2 ? proxies.database : proxies.broker).cut();
    await sleep(1000);
  }
  return cuts;
}

/** The database's pool shrinks with idle time, so it is emptied, and holds just what upkeep opens anew. */
async function measureAtRest({ proxies, ledger }: Site, worker: WorkerProcess) {
  const atRest = async () => !(await ledger.unsent()) && (await worker.isIdle());
  for (let times = 0; times < 3; times++) await worker.waitFor(atRest, 120_000).then(() => sleep(700));
  proxies.database.cut();
  await sleep(2000);
  const connections = proxies.broker.connections + proxies.database.connections;
  return { ...(await worker.ask<Vitals>('vitals')), connections };
}

console.log(`Soaking on ${broker} for ${minutes} minute(s)`);
const failures = await onSite(broker, async (site) => {
  const worker = await WorkerProcess.start(ENTRY, { name: 'worker', ...site.routes.proxied, sabotage });
  try {
    await load(site, WARM_UP.seconds, WARM_UP.ordersASecond);
    const start = await measureAtRest(site, worker);
    const cuts = await load(site, minutes * 60, ORDERS_A_SECOND);
    const end = await measureAtRest(site, worker);
    const { violations } = await settle(site, () => [worker], 90_000);

    console.table({ start, end });
    console.log({ orders: site.feeder.accepted, cuts });
    const leaks = Object.keys(SLACK).filter((name) => end[name] - start[name] > SLACK[name]);
    return [
      ...leaks.map((name) => `${name} grew from ${start[name]} to ${end[name]}`),
      ...describeViolations(violations),
    ];
  } finally {
    await worker.end('SIGKILL');
  }
});
conclude(failures, 'No memory, timer, listener or connection leaked.');
