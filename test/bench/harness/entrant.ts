import { fileURLToPath } from 'node:url';
import { DataSource, type DataSourceOptions } from 'typeorm';
import { startJava } from '../../java/java-peers.js';
import { JsonProcess } from '../../java/json-process.js';
import type { BrokerServer } from '../../support/servers/index.js';
import { TcpProxy } from '../../support/tcp-proxy.js';
import type { Settings } from '../job.js';
import type { Gauge } from './gauge.js';
import type { Servers } from './servers.js';

const pathOf = (relative: string): string => fileURLToPath(new URL(relative, import.meta.url));

function startProcess({ program }: Settings): JsonProcess {
  if (program === 'spring') return startJava('SpringContender');
  const command = [process.execPath, '--import', 'tsx', pathOf('../contenders/main.ts')];
  return new JsonProcess(command, { TSX_TSCONFIG_PATH: pathOf('../../tsconfig.json') });
}

/** One contender for the length of a row: its processes, its database, and its way to the servers. */
export class Entrant {
  broker!: BrokerServer;
  gauge!: Gauge;
  /** As the contender reaches them, which may be through a proxy. */
  route!: { server: BrokerServer; dataSource?: DataSourceOptions };
  private processes: JsonProcess[] = [];
  private readonly proxies: TcpProxy[] = [];
  private observer?: DataSource;

  constructor(
    readonly name: string,
    public settings: Settings,
  ) {}

  async open(servers: Servers): Promise<void> {
    const { gauge, ...broker } = await servers.broker(this.settings.broker);
    Object.assign(this, { broker, gauge });
    const proxy = await this.proxyTo(broker);
    this.route = { server: proxy ? { ...broker, port: proxy.port, url: proxy.reroute(broker.url) } : broker };
    if (this.settings.work === 'insert') await this.openDatabase(servers);
    this.processes = Array.from({ length: this.settings.instances }, () => startProcess(this.settings));
  }

  /** Gives each instance's answer. */
  tell<Answer>(command: string, argument?: unknown): Promise<Answer[]> {
    return Promise.all(this.processes.map((instance) => instance.call<Answer>(command, argument)));
  }

  async countRows(): Promise<number> {
    const sql = 'SELECT count(*) AS total FROM invoice';
    // sql.js lives in the contender's memory, so only it can be asked.
    const rows = await (this.observer?.query(sql) ?? this.processes[0].call('query', sql));
    return Number(rows[0].total);
  }

  async close(): Promise<void> {
    await Promise.all([...this.processes, ...this.proxies].map((part) => part.close()));
    await this.observer?.destroy();
  }

  private async openDatabase(servers: Servers): Promise<void> {
    const database = await servers.database(this.settings.database);
    const options = await database.createDatabase();
    if (options.type !== 'sqljs') this.observer = await new DataSource(options).initialize();
    const proxy = await this.proxyTo(database);
    this.route.dataSource = { ...options, ...(proxy && { port: proxy.port }) } as DataSourceOptions;
  }

  private async proxyTo({ host, port }: { host: string; port: number }): Promise<TcpProxy | undefined> {
    if (this.settings.networkDelay === 0) return undefined;
    const proxy = await TcpProxy.start(host, port);
    proxy.delay = this.settings.networkDelay / 2;
    this.proxies.push(proxy);
    return proxy;
  }
}
