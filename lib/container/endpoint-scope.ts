import type { EntityManager } from 'typeorm';
import type { Brokers } from '../broker/brokers.js';
import type { Clock } from '../common/clock.js';
import type { OutgoingMessage } from '../message/message.js';
import type { DeliveryLog } from '../transaction/delivery-log.js';
import type { Handler } from './delivery/message-context.js';
import type { EndpointSettings } from './endpoint-settings.js';
import type { ContainerEvents } from './events.js';
import type { Solitude } from './scheduling/solitude.js';
import type { Statistics } from './statistics.js';

export interface Sender {
  /** Throws `SendRefusedError` for a message that `send` is known to refuse. */
  check(message: OutgoingMessage): void;
  /** Resolves when the message is safe: on its broker or, if it is delayed, in the log. */
  send(message: OutgoingMessage): Promise<void>;
}

/** What the endpoints of one application share. */
export interface ContainerScope {
  readonly brokers: Brokers;
  /** Also the owner of each unit of work, by which a producer knows its own application's handlers. */
  readonly sender: Sender;
  readonly database: { readonly log: DeliveryLog; readonly manager: EntityManager } | undefined;
  readonly clock: Clock;
  readonly events: ContainerEvents;
  readonly solitude: Solitude;
  /** Whether a message may leave the process while it waits for redelivery. */
  readonly parking: boolean;
}

/** What the parts of one endpoint share. */
export interface EndpointScope extends ContainerScope {
  readonly settings: EndpointSettings;
  readonly handler: Handler;
  readonly log: DeliveryLog;
  readonly statistics: Statistics;
}
