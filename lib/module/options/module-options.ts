import type { InjectionToken } from '@nestjs/common';
import type { ConnectionOptions } from 'node:tls';
import type { DataSource } from 'typeorm';
import type { MessageHeaders } from '../../message/message.js';
import type { EndpointOptions } from './endpoint-options.js';

/** All times are milliseconds. */
export interface BrokerOptions {
  /** `stomp://`, `stomp+ssl://`, a list of them, `failover:(a,b)` or `memory://`. The path is the virtual host. */
  url: string | readonly string[];
  login?: string;
  passcode?: string;
  /** Node's TLS options, such as `ca`, for a `stomp+ssl://` URL. */
  tls?: ConnectionOptions;
  /** The interval of heart-beats, or 0 for none. Default: 10,000. */
  heartbeat?: number;
  /** Default: 10,000. */
  connectTimeout?: number;
  /** How long a send waits for the broker. Default: 30,000. */
  sendTimeout?: number;
}

export interface MessageDrivenModuleOptions extends BrokerOptions {
  /** More brokers by name. An endpoint or a send picks one with `broker`. */
  brokers?: Record<string, BrokerOptions>;
  /** A TypeORM data source, or its injection token. With it, each message is applied exactly once. */
  dataSource?: DataSource | InjectionToken;
  /** This service's name, the same on all its instances. Required with a `dataSource`. */
  application?: string;
  transactions?: TransactionOptions;
  /** Options for every endpoint. The decorator wins over them. */
  defaults?: Omit<EndpointOptions, 'name' | 'destination'>;
  /** Options by endpoint name. They win over the decorator. */
  endpoints?: Record<string, Omit<EndpointOptions, 'name'>>;
  /** `false` for a process that only sends. Default: true. */
  consume?: boolean;
  /** How long shutdown waits for running handlers. Default: 25,000. */
  endpointReleaseTimeout?: number;
  partitioning?: PartitioningOptions;
  /** The partition that this process consumes. */
  partition?: string;
}

export interface TransactionOptions {
  /** How long a handled message is known as a duplicate. Default: 7 days. */
  retention?: number;
  /** How often to look for what another instance left unsent. Default: 5,000. */
  recoveryInterval?: number;
  /** Health goes down for a transaction that is in doubt for longer. Default: 60,000. */
  inDoubtThreshold?: number;
  /** Whether to create and upgrade the log's tables at start. Default: true. */
  migrate?: boolean;
}

export interface PartitioningOptions {
  /** The first that matches wins. */
  routes: readonly PartitionRoute[];
  /** For a send that no route matches. */
  default: string;
  /** The destinations that exist once for each partition. */
  destinations: readonly string[];
  /** Default, and where it returns undefined: `<destination>.<partition>`. */
  queueName?(destination: string, partition: string): string | undefined;
}

/** With both `from` and `when`, both must match. */
export interface PartitionRoute {
  partition: string;
  /** Address ranges, such as `10.20.0.0/16`, that a send's `source` is in. */
  from?: string | readonly string[];
  when?(body: unknown, headers: MessageHeaders, source: string | undefined): boolean;
}
