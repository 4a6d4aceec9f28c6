import type { DataSourceOptions } from 'typeorm';
import type { BrokerName, BrokerServer, DatabaseName } from '../support/servers/index.js';

export type Work =
  /** Drain a backlog. */
  | 'consume'
  /** Drain it, and send one message for each. */
  | 'forward'
  /** Drain it, and insert one row for each, exactly once. */
  | 'insert'
  /** The backlog is of dead messages, which go back to their endpoint's queue. */
  | 'replay'
  /** 100 callers send, and each waits for the broker's confirmation. */
  | 'send'
  /** 100 callers ask a bean in the same process, and each waits for its reply. */
  | 'request'
  /** One message at a time, from the call of `send` to the start of the handler. */
  | 'latency'
  /** Start `count` endpoints, and leave them with nothing to do. */
  | 'idle';

export type WayIn = 'class' | 'method' | 'pipeline' | 'request-scope' | 'event-pattern';

/** What a row's table says. */
export interface Settings {
  program: 'ours' | 'by-hand' | 'spring' | 'nest-rmq' | 'bare';
  work: Work;
  broker: BrokerName;
  /** For `insert`. */
  database: DatabaseName;
  /** Messages in a round. */
  count: number;
  bodyBytes: number;
  poolSize: number;
  instances: number;
  /** Milliseconds that the handler waits. */
  handlerTime: number;
  /** Milliseconds added to each round trip, to the broker and to the database. */
  networkDelay: number;
  /** Every tenth message fails its first attempt. */
  failing?: boolean;
  /** The messages have this many keys, each to be handled in order. */
  keys?: number;
  /** A shared subscription takes the place of the queue. */
  topic?: boolean;
  batchSize?: number;
  messagesPerTransaction?: number;
  /** For the peers. Ours always has its default. */
  prefetch?: number;

  // Ours alone.
  wayIn?: WayIn;
  /** Records of earlier messages in the log. */
  settled?: number;
  /** The application is loaded only once the backlog is there. */
  coldStart?: boolean;
  withoutStatistics?: boolean;
  tracing?: boolean;
}

export const DEFAULTS: Settings = {
  program: 'ours',
  work: 'consume',
  broker: 'activemq',
  database: 'postgres',
  count: 20_000,
  bodyBytes: 1024,
  poolSize: 16,
  instances: 1,
  handlerTime: 0,
  networkDelay: 0,
};

export const SUBSCRIPTION = 'bench';
/** Whose dead messages are replayed. */
export const ENDPOINT = 'orders';

/** What a contender is told for one round. */
export interface Job extends Settings {
  server: BrokerServer;
  dataSource?: DataSourceOptions;
  /** The name of the queue, or of the topic. */
  queue: string;
  output: string;
  /** Milliseconds for which idle endpoints are watched. */
  idleTime: number;
  /** Where to write a CPU profile. */
  profile?: string;
}

export type Figure = 'rate' | 'elapsed' | 'p50' | 'p99' | 'peakMemory' | 'idleCpu' | 'cpu';
export type Figures = Partial<Record<Figure, number>>;

export function idleQueues({ queue, count }: Job): string[] {
  return Array.from({ length: count }, (_, index) => `${queue}-${index}`);
}
