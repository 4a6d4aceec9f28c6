import { type BrokerServer, sharedBroker } from './brokers.js';
import {
  type BrokerName,
  BROKERS,
  type DatabaseName,
  DATABASES,
  isAvailable,
  type ServerName,
} from './catalog.js';
import { type DatabaseServer, sharedDatabase } from './databases.js';
import { retryAfterStranding } from './stranding.js';

function describeEach<Name extends ServerName>(
  title: string,
  names: readonly Name[],
  define: (name: Name) => void,
): void {
  for (const name of names) {
    describe(`${title} (${name})`, () => {
      if (isAvailable(name)) define(name);
      // Shows in the report, and keeps Jest from failing a file that has no test.
      else it.skip(`needs ${name}`, () => {});
    });
  }
}

export function describeBrokers(
  title: string,
  define: (server: BrokerServer) => void,
  only: readonly BrokerName[] = BROKERS,
): void {
  describeEach(title, only, (name) => {
    const server = sharedBroker(name);
    if (server.family === 'artemis') retryAfterStranding(server);
    define(server);
  });
}

export function describeDatabases(
  title: string,
  define: (server: DatabaseServer) => void,
  only: readonly DatabaseName[] = DATABASES,
): void {
  describeEach(title, only, (name) => define(sharedDatabase(name)));
}
