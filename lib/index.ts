// Setting up
export { MessageDrivenModule } from './module/message-driven.module.js';
export type {
  BrokerOptions,
  MessageDrivenModuleOptions,
  PartitioningOptions,
  PartitionRoute,
  TransactionOptions,
} from './module/options/module-options.js';
export { messageDrivenMigrations } from './transaction/migrations/index.js';

// Handling messages
export type { MessageContext, ReceivedMessage } from './container/delivery/message-context.js';
export type { CompletedBy } from './container/scheduling/job.js';
export type { BodyFormat } from './message/decode-body.js';
export type { MessageHeaders } from './message/message.js';
export { MessageDriven, type MessageListener } from './module/message-driven.decorator.js';
export type {
  AggregationStrategy,
  BatchOptions,
  CircuitBreakerOptions,
  EndpointOptions,
  MessageKey,
} from './module/options/endpoint-options.js';
export { MessageHeader } from './module/pipeline/message-header.decorator.js';

// Sending
export { MessageProducer } from './producer/message-producer.js';
export type { RequestOptions, SendOptions } from './producer/send-options.js';

// Operating
export type { NamedBrokerStatus as ConnectionStatus } from './broker/brokers.js';
export type { EndpointStatus, PoolStatus, WindowStatus } from './container/endpoint-status.js';
export type { EndpointState, MessageDrivenEvents } from './container/events.js';
export { MessageDrivenContainer } from './container/message-driven-container.js';
export type { EndpointCounts } from './container/statistics.js';
export type { DeadMessage } from './dead-messages/dead-message.js';
export { DeadMessages, type ReplayOptions } from './dead-messages/dead-messages.js';
export type { ListOptions } from './dead-messages/page.js';
export type { DeadReason } from './message/copies.js';
export { MessageDrivenHealthIndicator } from './monitoring/health.indicator.js';
export { MessageDrivenPoolIndicator } from './monitoring/pool.indicator.js';
export type { InDoubtTransaction, TransactionsStatus } from './transaction/transactions.js';

// Errors and limits
export {
  BrokerUnavailableError,
  ConfigurationError,
  DatabaseUnavailableError,
  HandlerTimeoutError,
  NonRetryableError,
  RequestFailedError,
  RequestTimeoutError,
  RolledBackError,
  SendRefusedError,
} from './common/errors.js';
export { LIMITS } from './common/limits.js';
