import { hasProcess } from '../../support/servers/catalog.js';
import {
  type BrokerName,
  type DatabaseName,
  type DatabaseServer,
  type PrivateBroker,
  sharedDatabase,
  startBroker,
  startDatabase,
} from '../../support/servers/index.js';
import { type Row, settingsOf } from '../rows/row.js';
import { type Gauge, gaugeOf } from './gauge.js';

interface Running {
  dispose?(): Promise<void>;
}

export interface WatchedBroker extends PrivateBroker {
  gauge: Gauge;
}

/** The benchmark's own servers. Each starts when it is first needed. */
export class Servers {
  private readonly running = new Map<string, Running>();

  broker(name: BrokerName): Promise<WatchedBroker> {
    return this.provide(name, async () => {
      const broker = await startBroker(name);
      const gauge = await gaugeOf(broker);
      return { ...broker, gauge, dispose: () => gauge.close().finally(broker.dispose) };
    });
  }

  database(name: DatabaseName): Promise<DatabaseServer> {
    return this.provide<DatabaseServer & Running>(name, async () =>
      hasProcess(name) ? startDatabase(name) : sharedDatabase(name),
    );
  }

  /** A server that is left idle still takes some of the processor, to flush and to clean up. */
  async keepOnlyFor(row: Row): Promise<void> {
    const needed = Object.keys(row.contenders)
      .map((name) => settingsOf(row, name))
      .flatMap(({ broker, database, work }) => (work === 'insert' ? [broker, database] : [broker]));
    await this.dispose(needed);
  }

  async dispose(except: string[] = []): Promise<void> {
    for (const [name, server] of this.running) {
      if (except.includes(name)) continue;
      this.running.delete(name);
      await server.dispose?.();
    }
  }

  private async provide<Server extends Running>(name: string, start: () => Promise<Server>): Promise<Server> {
    if (!this.running.has(name)) this.running.set(name, await start());
    return this.running.get(name) as Server;
  }
}
