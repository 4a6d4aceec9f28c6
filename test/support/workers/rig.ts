import {
  type BrokerServer,
  type DatabaseName,
  describeBrokers,
  describeDatabases,
} from '../servers/index.js';
import { Ledger } from './ledger.js';
import { Peer } from './peer.js';
import { killWorkers, type WorkerSettings } from './worker-process.js';

export const FAMILIES = ['activemq', 'artemis', 'rabbitmq'] as const;

/** What a test needs around its workers. Each test gets a new ledger and a new peer. */
export interface Rig {
  broker: BrokerServer;
  ledger: Ledger;
  peer: Peer;
  settings(name: string): WorkerSettings;
}

export function describeWorkers(
  title: string,
  define: (rig: Rig) => void,
  brokers: readonly BrokerServer['name'][] = FAMILIES,
  databaseName: DatabaseName = 'postgres',
): void {
  const defineOn = (broker: BrokerServer) =>
    describeDatabases(
      'with a database',
      (database) => {
        const settings = (name: string) => ({ name, url: broker.url, database: rig.ledger.options });
        const rig = { broker, settings } as Rig;
        beforeEach(async () => {
          [rig.ledger, rig.peer] = await Promise.all([Ledger.create(database), Peer.connect(broker)]);
        });
        afterEach(async () => {
          await killWorkers();
          rig.peer.close();
          await rig.ledger.close();
        });
        define(rig);
      },
      [databaseName],
    );
  describeBrokers(title, defineOn, brokers);
}
