import {
  type BrokerName,
  type PrivateBroker,
  type PrivateDatabase,
  startBroker,
  startDatabase,
} from '../support/servers/index.js';
import { TcpProxy } from '../support/tcp-proxy.js';
import { Ledger } from '../support/workers/ledger.js';
import type { WorkerSettings } from '../support/workers/worker-process.js';
import { Feeder } from './feeder.js';

/** Servers of a run's own, with a proxy in front of each. */
export interface Site {
  broker: PrivateBroker;
  database: PrivateDatabase;
  proxies: Record<'broker' | 'database', TcpProxy>;
  ledger: Ledger;
  feeder: Feeder;
  routes: Record<'direct' | 'proxied', Pick<WorkerSettings, 'url' | 'database'>>;
}

export async function onSite<Result>(
  name: BrokerName,
  run: (site: Site) => Promise<Result>,
): Promise<Result> {
  const [broker, database] = await Promise.all([startBroker(name), startDatabase('postgres')]);
  const proxies = {
    broker: await TcpProxy.start(broker.host, broker.port),
    database: await TcpProxy.start(database.host, database.port),
  };
  const ledger = await Ledger.create(database);
  const feeder = new Feeder(broker);
  const routes = {
    direct: { url: broker.url, database: ledger.options },
    proxied: {
      url: proxies.broker.reroute(broker.url),
      database: Object.assign({}, ledger.options, { port: proxies.database.port }),
    },
  };
  try {
    return await run({ broker, database, proxies, ledger, feeder, routes });
  } finally {
    feeder.close();
    await Promise.all([ledger.close(), proxies.broker.close(), proxies.database.close()]);
    await Promise.all([broker.dispose(), database.dispose()]);
  }
}
