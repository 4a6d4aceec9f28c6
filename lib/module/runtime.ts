import { MessageProducer } from '../producer/message-producer.js';
import type { Transactions } from '../transaction/transactions.js';
import { resolveDataSource } from './data-source.js';
import type { FindProvider } from './find-provider.js';
import { before } from './lifecycle.js';
import type { ModuleSettings } from './options/module-schema.js';
import { type RuntimeOverrides, Parts } from './parts.js';

const byPart = new WeakMap<object, Runtime>();

/** Starts and stops an application's parts in order: `connect`, `activate`, `drain`, `close`. */
export class Runtime extends Parts {
  /** It is here because an early send starts the runtime. */
  readonly producer = new MessageProducer(this);
  connected = false;
  /** From now on, whoever registers an endpoint must also start it. */
  activated = false;
  private connecting: Promise<void> | undefined;
  private draining: Promise<void> | undefined;
  private leavingDatabase: Promise<void> | undefined;

  constructor(
    settings: ModuleSettings,
    private readonly findProvider: FindProvider,
    overrides?: RuntimeOverrides,
  ) {
    super(settings, overrides);
    byPart.set(this.container, this).set(this.outbound, this);
  }

  /** The runtime behind a container, or behind the owner of a unit of work. */
  static of(part: object): Runtime | undefined {
    return byPart.get(part);
  }

  /** Connects to the brokers and opens the log, so that messages can be sent. */
  connect(): Promise<void> {
    return (this.connecting ??= this.orClose(async () => {
      const transactions = this.openTransactions();
      await this.brokers.start((status) => {
        this.events.emit('connection', status);
        for (const endpoint of this.endpoints.all) endpoint.update();
        if (status.state === 'connected' && this.connected) this.container.recover().catch(() => {});
      });
      await transactions?.start();
      this.transactions = transactions;
      this.connected = true;
    }));
  }

  /** Starts consuming. */
  activate(): Promise<void> {
    return this.orClose(async () => {
      if (this.settings.consume) this.names.check(Object.keys(this.settings.endpoints));
      this.activated = true;
      await this.endpoints.start();
    });
  }

  /** Stops consuming. Messages can still be sent. */
  drain(): Promise<void> {
    return (this.draining ??= this.endpoints.stop(this.settings.endpointReleaseTimeout));
  }

  async close(): Promise<void> {
    await this.leaveDatabase();
    this.requests.close();
    this.telemetry.stop();
    await this.brokers.close();
  }

  /** Nest calls no shutdown hook after a failed start, and an open socket would keep the process alive. */
  async orClose(start: () => Promise<void>): Promise<void> {
    try {
      await start();
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  private openTransactions(): Transactions | undefined {
    const { dataSource: option, application } = this.settings;
    if (option === undefined || application === undefined) return undefined;
    const dataSource = resolveDataSource(option, this.findProvider);
    // In a shutdown, the data source may be closed before this module's own hook. At other times, it is an outage.
    before(dataSource, 'destroy', () => (this.draining ? this.leaveDatabase() : Promise.resolve()));
    return this.createTransactions(dataSource, application);
  }

  private leaveDatabase(): Promise<void> {
    return (this.leavingDatabase ??= this.drain().then(() => this.transactions?.stop()));
  }
}
