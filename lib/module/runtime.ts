import { Logger } from '@nestjs/common';
import type { BrokerSettings } from '../broker/broker-settings.js';
import type { Broker } from '../broker/broker.js';
import { Brokers } from '../broker/brokers.js';
import { MemoryBroker } from '../broker/memory/memory-broker.js';
import { StompBroker } from '../broker/stomp/stomp-broker.js';
import { type Clock, systemClock } from '../common/clock.js';
import { errorMessage } from '../common/describe-error.js';
import type { Handler } from '../container/delivery/message-context.js';
import type { ContainerScope } from '../container/endpoint-scope.js';
import type { EndpointSettings } from '../container/endpoint-settings.js';
import { Endpoint } from '../container/endpoint.js';
import { Endpoints } from '../container/endpoints.js';
import { ContainerEvents } from '../container/events.js';
import { MessageDrivenContainer } from '../container/message-driven-container.js';
import { Solitude } from '../container/scheduling/solitude.js';
import { DEFAULT_BROKER, type OutgoingMessage } from '../message/message.js';
import { logEvents } from '../monitoring/event-log.js';
import { Telemetry } from '../monitoring/telemetry.js';
import { MessageProducer } from '../producer/message-producer.js';
import { Outbound } from '../producer/outbound.js';
import { Partitions } from '../producer/partitions.js';
import { Requests } from '../producer/requests.js';
import { DatabaseTransactions } from '../transaction/database-transactions.js';
import type { Transactions } from '../transaction/transactions.js';
import { resolveDataSource } from './data-source.js';
import { EndpointNames } from './endpoint-names.js';
import { before } from './lifecycle.js';
import type { FindProvider } from './find-provider.js';
import type { ModuleSettings } from './options/module-schema.js';

/** What a test harness swaps. */
export interface RuntimeOverrides {
  readonly clock?: Clock;
  readonly parking?: boolean;
  createBroker?(settings: BrokerSettings): Broker;
}

const byPart = new WeakMap<object, Runtime>();

/** Builds one application's brokers, log, container and producer, and starts and stops them in order. */
export class Runtime {
  readonly logger = new Logger('MessageDriven');
  readonly events = new ContainerEvents((name, error) =>
    this.logger.error(`A listener for "${name}" failed: ${errorMessage(error)}`),
  );
  readonly endpoints = new Endpoints();
  readonly names = new EndpointNames();
  readonly clock: Clock;
  readonly brokers: Brokers;
  readonly partitions: Partitions;
  readonly outbound: Outbound;
  readonly requests: Requests;
  readonly telemetry: Telemetry;
  readonly producer = new MessageProducer(this);
  readonly container = new MessageDrivenContainer(this);
  readonly partition: string | undefined;
  transactions: Transactions | undefined;
  connected = false;
  /** From now on, whoever registers an endpoint must also start it. */
  activated = false;
  private database: ContainerScope['database'];
  private readonly solitude = new Solitude(systemClock);
  private connecting: Promise<void> | undefined;
  private draining: Promise<void> | undefined;
  private leavingDatabase: Promise<void> | undefined;

  constructor(
    readonly settings: ModuleSettings,
    private readonly findProvider: FindProvider,
    private readonly overrides: RuntimeOverrides = {},
  ) {
    this.clock = overrides.clock ?? systemClock;
    this.partition = settings.partition;
    this.partitions = new Partitions(settings.partitioning, settings.partition);
    const named = Object.entries({ [DEFAULT_BROKER]: settings, ...settings.brokers });
    const brokers = new Map(named.map(([name, options]) => [name, this.createBroker({ ...options, name })]));
    this.brokers = new Brokers(brokers, (message, refusal) => this.onSent(message, refusal));
    this.outbound = new Outbound(this.brokers, this);
    this.requests = new Requests(this.brokers, this.clock);
    this.telemetry = new Telemetry(this.brokers, this.container);
    logEvents(this.events, this.logger);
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

  /** Call it after `connect`. */
  register(origin: string, settings: EndpointSettings, handler: Handler): void {
    this.names.claim(settings.name, origin);
    const { brokers, outbound: sender, database, clock, events, solitude } = this;
    const scope = {
      brokers,
      sender,
      database,
      clock,
      events,
      solitude,
      parking: this.overrides.parking ?? true,
    };
    this.endpoints.add(new Endpoint(scope, settings, this.telemetry.wrap(handler, settings)));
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

  private createBroker(settings: BrokerSettings): Broker {
    if (this.overrides.createBroker) return this.overrides.createBroker(settings);
    return MemoryBroker.serves(settings.url) ? new MemoryBroker(settings) : new StompBroker(settings);
  }

  private openTransactions(): Transactions | undefined {
    const { application, partition, transactions: options } = this.settings;
    if (this.settings.dataSource === undefined || application === undefined) return undefined;
    const dataSource = resolveDataSource(this.settings.dataSource, this.findProvider);
    const transactions = new DatabaseTransactions({
      dataSource,
      settings: { ...options, application, partition },
      send: (message) => this.brokers.send(message),
      isUp: (broker) => this.brokers.isUp(broker),
      logger: this.logger,
    });
    this.database = { log: transactions.log, manager: dataSource.manager };
    // In a shutdown, the data source may be closed before this module's own hook. At other times, it is an outage.
    before(dataSource, 'destroy', () => (this.draining ? this.leaveDatabase() : Promise.resolve()));
    return transactions;
  }

  private leaveDatabase(): Promise<void> {
    return (this.leavingDatabase ??= this.drain().then(() => this.transactions?.stop()));
  }

  private onSent(message: OutgoingMessage, refusal: Error | undefined): void {
    if (!refusal) return this.events.emit('sent', message);
    this.events.emit('warning', { endpoint: undefined, message: `a reply was dropped: ${refusal.message}` });
  }
}
