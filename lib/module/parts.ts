import { Logger } from '@nestjs/common';
import type { DataSource } from 'typeorm';
import type { BrokerSettings } from '../broker/broker-settings.js';
import type { Broker } from '../broker/broker.js';
import { Brokers } from '../broker/brokers.js';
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
import { Outbound } from '../producer/outbound.js';
import { Partitions } from '../producer/partitions.js';
import { Requests } from '../producer/requests.js';
import { DatabaseTransactions } from '../transaction/database-transactions.js';
import type { Transactions } from '../transaction/transactions.js';
import { createBroker } from './create-broker.js';
import { EndpointNames } from './endpoint-names.js';
import type { ModuleSettings } from './options/module-schema.js';

/** What a test harness swaps. */
export interface RuntimeOverrides {
  readonly clock?: Clock;
  readonly parking?: boolean;
  createBroker?(settings: BrokerSettings): Broker;
}

/** Builds one application's brokers, log, container and endpoints, and joins them. It starts nothing. */
export class Parts {
  readonly logger = new Logger('MessageDriven');
  readonly events = new ContainerEvents((name, error) =>
    this.logger.error(`A listener for "${name}" failed: ${errorMessage(error)}`),
  );
  readonly endpoints = new Endpoints();
  readonly names = new EndpointNames();
  readonly container = new MessageDrivenContainer(this);
  readonly clock: Clock;
  readonly brokers: Brokers;
  readonly partition: string | undefined;
  readonly partitions: Partitions;
  readonly outbound: Outbound;
  readonly requests: Requests;
  readonly telemetry: Telemetry;
  /** Set once they have started. */
  transactions: Transactions | undefined;
  private database: ContainerScope['database'];
  private readonly solitude = new Solitude(systemClock);

  constructor(
    readonly settings: ModuleSettings,
    private readonly overrides: RuntimeOverrides = {},
  ) {
    this.clock = overrides.clock ?? systemClock;
    this.partition = settings.partition;
    this.partitions = new Partitions(settings.partitioning, settings.partition);
    this.brokers = this.createBrokers();
    this.outbound = new Outbound(this.brokers, this);
    this.requests = new Requests(this.brokers, this.clock);
    this.telemetry = new Telemetry(this.brokers, this.container);
    logEvents(this.events, this.endpoints, this.logger);
  }

  /** Call it once the data source, if any, has its transactions. */
  register(origin: string, settings: EndpointSettings, handler: Handler): void {
    this.names.claim(settings.name, origin);
    const { brokers, outbound: sender, database, clock, events, solitude } = this;
    const { parking = true } = this.overrides;
    const scope = { brokers, sender, database, clock, events, solitude, parking };
    this.endpoints.add(new Endpoint(scope, settings, this.telemetry.wrap(handler, settings)));
  }

  protected createTransactions(dataSource: DataSource, application: string): Transactions {
    const transactions = new DatabaseTransactions({
      dataSource,
      settings: { ...this.settings.transactions, application, partition: this.partition },
      send: (message) => this.brokers.send(message),
      isUp: (broker) => this.brokers.isUp(broker),
      logger: this.logger,
    });
    this.database = { log: transactions.log, manager: dataSource.manager };
    return transactions;
  }

  private createBrokers(): Brokers {
    const { settings, overrides } = this;
    const byName = new Map<string, Broker>();
    for (const [name, options] of Object.entries({ [DEFAULT_BROKER]: settings, ...settings.brokers })) {
      const named = { ...options, name };
      byName.set(name, overrides.createBroker?.(named) ?? createBroker(named));
    }
    return new Brokers(byName, (message, refusal) => this.onSent(message, refusal));
  }

  private onSent(message: OutgoingMessage, refusal: Error | undefined): void {
    if (!refusal) return this.events.emit('sent', message);
    this.events.emit('warning', { endpoint: undefined, message: `a reply was dropped: ${refusal.message}` });
  }
}
