import { DataSource, type DataSourceOptions, EntitySchema } from 'typeorm';
import { BrokerUnavailableError, SendRefusedError } from '../../lib/common/errors.js';
import type { OutgoingMessage } from '../../lib/message/message.js';
import { DatabaseTransactions } from '../../lib/transaction/database-transactions.js';
import type { Claim, LoggedMessage } from '../../lib/transaction/delivery-log.js';
import type { TransactionSettings } from '../../lib/transaction/transactions.js';
import { UnitOfWork } from '../../lib/transaction/unit-of-work.js';
import { type DatabaseServer, uniqueName } from '../support/servers/index.js';
import { TcpProxy } from '../support/tcp-proxy.js';

export const SERVERS = ['postgres', 'mariadb'] as const;
export const SQLITE = ['sqljs', 'better-sqlite3'] as const;

export const Note = new EntitySchema<{ text: string }>({
  name: 'note',
  columns: { text: { type: 'varchar', length: 100, primary: true } },
});

export function logged(identity: string, more: Partial<LoggedMessage> = {}): LoggedMessage {
  return { source: 'orders', identity, anonymous: false, redelivered: false, attempts: 0, ...more };
}

export function outgoing(id: string, more: Partial<OutgoingMessage> = {}): OutgoingMessage {
  return {
    broker: 'default',
    destination: { kind: 'queue', name: 'invoices' },
    headers: { mdb_id: id },
    body: Buffer.from(id),
    form: 'text',
    persistent: true,
    ...more,
  };
}

export const idsOf = (messages: readonly OutgoingMessage[]) => messages.map(({ headers }) => headers.mdb_id);

export function gate<T = void>() {
  let open!: (value: T) => void;
  const opened = new Promise<T>((resolve) => (open = resolve));
  return { open, opened };
}

/** One process of an application, with a stand-in for its brokers. */
export class Instance {
  readonly sent: OutgoingMessage[] = [];
  readonly sentAt: number[] = [];
  readonly logs: string[] = [];
  readonly down = new Set<string>();
  readonly transactions: DatabaseTransactions;

  constructor(
    readonly dataSource: DataSource,
    settings: TransactionSettings,
  ) {
    const record = (line: string) => void this.logs.push(line);
    this.transactions = new DatabaseTransactions({
      dataSource,
      settings,
      send: async (message) => {
        if (message.broker === 'dying') await new Promise(() => this.down.add('dying'));
        if (message.broker === 'silent') throw new BrokerUnavailableError('No receipt');
        if (message.destination.name === 'forbidden') throw new SendRefusedError('Not allowed: é');
        this.sent.push(message);
        this.sentAt.push(Date.now());
      },
      isUp: (broker) => !this.down.has(broker),
      logger: { log: record, warn: record, error: record },
    });
  }

  get log() {
    return this.transactions.log;
  }

  get notes() {
    return this.dataSource.getRepository(Note);
  }

  write(text: string) {
    return this.notes.insert({ text });
  }

  async written() {
    return (await this.notes.find()).map(({ text }) => text).sort();
  }

  async count(table: string) {
    return Number((await this.dataSource.query(`SELECT COUNT(*) AS n FROM ${table}`))[0].n);
  }

  /** Does what the container does, up to the sends. Ending the unit early acts as a timeout. */
  async handle(messages: string | LoggedMessage[], handler: (unit: UnitOfWork) => unknown = () => {}) {
    const unit = new UnitOfWork(this, 'OrderBean');
    let claims: readonly Claim[] = [];
    try {
      const batch = typeof messages === 'string' ? [logged(messages)] : messages;
      const commit = await this.log.transact(unit, batch, async (given) => {
        claims = given;
        const timedOut = unit.whenEnded().then(() => Promise.reject(new Error('timed out')));
        timedOut.catch(() => {});
        if (claims.length === 0 || claims.includes('claimed'))
          await Promise.race([unit.run(async () => handler(unit)), timedOut]);
        unit.close();
      });
      unit.end('committed');
      return { claims, commit, unit };
    } finally {
      unit.end('rolled-back');
    }
  }
}

export interface Overrides extends Partial<TransactionSettings> {
  dataSource?: object;
  proxy?: TcpProxy;
}

/** Gives each test an empty database, and cleans up after it. */
export function useDatabase(server: DatabaseServer) {
  let options: DataSourceOptions;
  let first: DataSource | undefined;
  let application: string;
  let cleanups: (() => Promise<unknown>)[] = [];

  beforeEach(async () => {
    options = await server.createDatabase();
    application = uniqueName();
    first = undefined;
  });

  afterEach(async () => {
    for (const cleanup of cleanups.reverse()) await cleanup();
    cleanups = [];
  });

  async function connect(more: object = {}, proxy?: TcpProxy) {
    // An in-memory database can be shared only through its data source.
    if (first && server.name === 'sqljs') return first;
    const port = proxy && { port: proxy.port };
    const own = { entities: [Note], synchronize: !first, ...more, ...port };
    const dataSource = await new DataSource({ ...options, ...own } as DataSourceOptions).initialize();
    cleanups.push(() => dataSource.destroy().catch(() => {}));
    first ??= dataSource;
    return dataSource;
  }

  async function create({ dataSource, proxy, ...settings }: Overrides = {}) {
    const instance = new Instance(await connect(dataSource, proxy), {
      application,
      partition: undefined,
      retention: 3_600_000,
      recoveryInterval: 3_600_000,
      inDoubtThreshold: 3_600_000,
      migrate: true,
      ...settings,
    });
    cleanups.push(() => instance.transactions.stop());
    return instance;
  }

  async function start(overrides?: Overrides) {
    const instance = await create(overrides);
    await instance.transactions.start();
    return instance;
  }

  async function startProxy() {
    const proxy = await TcpProxy.start(server.host, server.port);
    cleanups.push(() => proxy.close());
    return proxy;
  }

  return { connect, create, start, startProxy };
}
