import { z } from 'zod';
import type {
  BatchSettings,
  MessageFunction,
  RedeliveryInterval,
} from '../../container/endpoint-settings.js';
import { LARGEST_POOL } from '../../container/message-driven-container.js';
import { LARGEST_PREFETCH } from '../../container/window.js';
import type { BodyFormat } from '../../message/decode-body.js';
import { ENHANCER_KINDS, type EnhancerKind } from '../pipeline/nest-metadata.js';
import { mustBe } from './must-be.js';
import {
  callback,
  destination,
  either,
  flag,
  milliseconds,
  name,
  namePart,
  options,
  text,
  wholeNumber,
} from './value-schemas.js';

export const ENDPOINT_DEFAULTS = {
  enabled: true,
  redeliveryAttempts: 5,
  maxPoolSize: 8,
  maxHeldBytes: 64 * 1024 * 1024,
  maxWaitTime: 30_000,
  messagesPerTransaction: 1,
};

export const BATCH_DEFAULTS = { completionSize: 1000, completionTimeout: 5000 };

const CIRCUIT_BREAKER_DEFAULTS = { failures: 20, wait: 30_000 };

const redeliveryInterval = either<RedeliveryInterval>((value) => {
  if (typeof value === 'function') return callback<(attempt: number, error: unknown) => number>();
  return Array.isArray(value)
    ? z.array(milliseconds(0)).min(1, 'is empty. List one wait or more')
    : milliseconds(0);
});

const bodyNames = z.enum(['json', 'text', 'bytes'], mustBe('"json", "text", "bytes" or a function'));
const body = either<BodyFormat>((value) =>
  typeof value === 'string'
    ? text.toLowerCase().pipe(bodyNames)
    : typeof value === 'function'
      ? callback()
      : bodyNames,
);

const circuitBreakerOptions = options({
  // With one, a single bad message would open the circuit.
  failures: wholeNumber(2).default(CIRCUIT_BREAKER_DEFAULTS.failures),
  wait: milliseconds().default(CIRCUIT_BREAKER_DEFAULTS.wait),
});
const circuitBreaker = either<typeof CIRCUIT_BREAKER_DEFAULTS | false>((value) =>
  typeof value === 'object' ? circuitBreakerOptions : flag.transform((on) => on && CIRCUIT_BREAKER_DEFAULTS),
);

const batch = options({
  completionSize: wholeNumber(1, LARGEST_PREFETCH),
  completionTimeout: milliseconds(),
  completionInterval: milliseconds(),
  completionPredicate: callback<BatchSettings['completionPredicate']>(),
  groupBy: callback<MessageFunction<unknown>>(),
  aggregationStrategy: z.unknown(),
}).partial();

const globalEnhancers = either<readonly EnhancerKind[]>((value) =>
  Array.isArray(value)
    ? z.array(z.enum(ENHANCER_KINDS, mustBe('"guards", "interceptors", "pipes" or "filters"')))
    : flag.transform((on) => (on ? ENHANCER_KINDS : [])),
);

const shared = {
  broker: name,
  subscription: namePart,
  broadcast: flag,
  selector: text,
  enabled: flag,
  redeliveryAttempts: wholeNumber(0),
  redeliveryInterval,
  deadMessageDestination: destination,
  circuitBreaker,
  maxPoolSize: wholeNumber(1, LARGEST_POOL),
  prefetch: wholeNumber(1, LARGEST_PREFETCH),
  maxHeldBytes: wholeNumber(1),
  maxWaitTime: milliseconds(),
  timeout: milliseconds(),
  body,
  transactional: flag,
  messagesPerTransaction: wholeNumber(1, LARGEST_PREFETCH),
  messageId: callback<MessageFunction<unknown>>(),
  orderKey: callback<MessageFunction<unknown>>(),
  batch,
  globalEnhancers,
};

/** It is written into a header and a selector. */
export const endpointName = text
  .max(200, 'is over 200 characters. Shorten it')
  .regex(/^\P{Cc}*$/u, 'must be one line');

export const defaultsSchema = options(shared).partial();
export const overridesSchema = options({ ...shared, destination }).partial();
export const decoratorSchema = options({ ...shared, destination, name: endpointName }).partial();

/** The options from one place: `defaults`, a decorator, or `endpoints`. */
export type OptionLayer = z.output<typeof decoratorSchema>;
