import type { Address } from '../message/address.js';
import type { BodyFormat } from '../message/decode-body.js';
import type { MessageHeaders } from '../message/message.js';

export type MessageFunction<Result> = (body: unknown, headers: MessageHeaders) => Result;

export type RedeliveryInterval = number | readonly number[] | ((attempt: number, error: unknown) => number);

/** An endpoint's options, validated, with their defaults, and with its partition's names. */
export interface EndpointSettings {
  readonly name: string;
  readonly enabled: boolean;
  readonly broker: string;
  readonly address: Address;
  readonly partition: string | undefined;
  readonly selector?: string;
  readonly deadMessageDestination: Address;
  readonly redeliveryAttempts: number;
  readonly redeliveryInterval?: RedeliveryInterval;
  readonly maxPoolSize: number;
  readonly prefetch?: number;
  readonly maxHeldBytes: number;
  readonly maxWaitTime: number;
  readonly timeout?: number;
  readonly body?: BodyFormat;
  readonly transactional: boolean;
  readonly messagesPerTransaction: number;
  readonly messageId?: MessageFunction<unknown>;
  readonly orderKey?: MessageFunction<unknown>;
  readonly batch?: BatchSettings;
  readonly circuitBreaker?: CircuitBreakerSettings;
  /** It consumes the durable subscription behind `address`, and only moves each message there. */
  readonly feedsAddress?: boolean;
}

export interface BatchSettings {
  readonly completionSize: number;
  readonly completionTimeout?: number;
  readonly completionInterval?: number;
  readonly completionPredicate?: (
    body: unknown,
    headers: MessageHeaders,
    bodies: readonly unknown[],
  ) => unknown;
  readonly groupBy?: MessageFunction<unknown>;
  readonly aggregationStrategy?: (aggregate: unknown, body: unknown, headers: MessageHeaders) => unknown;
}

export interface CircuitBreakerSettings {
  readonly failures: number;
  readonly wait: number;
}
