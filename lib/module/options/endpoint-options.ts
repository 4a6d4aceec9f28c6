import type { Type } from '@nestjs/common';
import type { BodyFormat } from '../../message/decode-body.js';
import type { MessageHeaders } from '../../message/message.js';

/** Undefined, null and blank text mean that the message has none. */
export type MessageKey = string | number | bigint | null | undefined;

/** All times are milliseconds. */
export interface EndpointOptions<Body = unknown, Aggregate = unknown> {
  /** Default: `Class`, or `Class.method`. */
  name?: string;
  /** A plain name is a queue. `/queue/x` and `/topic/x` hold on every broker; any other `/…` passes through. */
  destination?: string;
  /** A key of the module's `brokers` option. Default: the broker at `url`. */
  broker?: string;
  /** For a topic: the durable subscription that the cluster shares. One instance handles each message. */
  subscription?: string;
  /** For a topic: every running instance handles each message. */
  broadcast?: boolean;
  /** A JMS selector. */
  selector?: string;
  /** Default: true. */
  enabled?: boolean;

  /** Redeliveries after the first delivery. Default: 5. */
  redeliveryAttempts?: number;
  /** The wait before each redelivery. A list's last value repeats. Default: 1 s, doubling to 5 min, with jitter. */
  redeliveryInterval?: number | readonly number[] | ((attempt: number, error: unknown) => number);
  /** Default: `DLQ.<queue or subscription>`. */
  deadMessageDestination?: string;
  /** Stops consuming while every message fails. Default: off. */
  circuitBreaker?: boolean | CircuitBreakerOptions;

  /** Handlers, or batches, that run at once. Default: 8. */
  maxPoolSize?: number;
  /** Messages held unacknowledged. By default it follows from the pool and the batch size. */
  prefetch?: number;
  /** Deliveries stop while the bodies held reach this size. Default: 64 MiB. */
  maxHeldBytes?: number;
  /** A longer wait for a slot marks the pool as saturated. Default: 30,000. */
  maxWaitTime?: number;
  /** Aborts `context.signal`, rolls back and counts as a failed attempt. Default: none. */
  timeout?: number;

  /** How to decode a body. Default: by its `content-type`. */
  body?: BodyFormat<Body>;
  /** `false` skips the database transaction and the log. Default: true with a `dataSource`. */
  transactional?: boolean;
  /** Lets messages that are already waiting share one commit. Default: 1. */
  messagesPerTransaction?: number;
  /** Your own identity for a message. An empty result dead-letters it. */
  messageId?(body: Body, headers: MessageHeaders): MessageKey;
  /** Equal keys run one at a time, in order. Default: the `JMSXGroupID` header. */
  orderKey?(body: Body, headers: MessageHeaders): MessageKey;
  batch?: BatchOptions<Body, Aggregate>;
  /** Which of the application's global enhancers also apply to a bean. Default: none, as most expect HTTP. */
  globalEnhancers?: boolean | readonly ('guards' | 'interceptors' | 'pipes' | 'filters')[];
}

export interface BatchOptions<Body = unknown, Aggregate = unknown> {
  /** Default: 1,000. */
  completionSize?: number;
  /** Counted from the batch's first message. Default: 5,000, unless there is a `completionInterval`. */
  completionTimeout?: number;
  /** Completes every batch at this fixed beat. */
  completionInterval?: number;
  /** Completes the batch with this message. `bodies` is the batch so far, this body included. */
  completionPredicate?(body: Body, headers: MessageHeaders, bodies: readonly Body[]): boolean;
  /** Each key collects a batch of its own. */
  groupBy?(body: Body, headers: MessageHeaders): MessageKey;
  /** Folds the bodies into what the handler gets: a function, or a provider's class or token. */
  aggregationStrategy?:
    | AggregationStrategy<Body, Aggregate>['aggregate']
    | Type<AggregationStrategy<Body, Aggregate>>
    | AggregationStrategy<Body, Aggregate>
    | string
    | symbol;
}

export interface AggregationStrategy<Body = unknown, Aggregate = unknown> {
  aggregate(aggregate: Aggregate | undefined, body: Body, headers: MessageHeaders): Aggregate;
}

export interface CircuitBreakerOptions {
  /** How many different messages must fail with no success between them. Default: 20. */
  failures?: number;
  /** How long to wait before trying one message. Default: 30,000. */
  wait?: number;
}
