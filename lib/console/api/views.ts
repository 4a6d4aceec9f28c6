// What the API answers. The page is compiled against these types too.
import type { NamedBrokerStatus } from '../../broker/brokers.js';
import type { EndpointStatus } from '../../container/endpoint-status.js';
import type { DeadMessage } from '../../dead-messages/dead-message.js';
import type { InDoubtTransaction, TransactionsStatus } from '../../transaction/transactions.js';

export interface Instance {
  /** New at each start. */
  readonly id: string;
  readonly host: string;
  readonly pid: number;
  readonly startedAt: Date;
}

export interface Overview {
  readonly instance: Instance;
  readonly partition: string | undefined;
  readonly readOnly: boolean;
  /** When the figures were read, in milliseconds since 1970. */
  readonly time: number;
  readonly connections: readonly NamedBrokerStatus[];
  readonly endpoints: readonly EndpointStatus[];
  /** The latest of each endpoint. */
  readonly replays: readonly Replay[];
}

export interface Replay {
  readonly id: string;
  readonly endpoint: string;
  readonly state: 'running' | 'finished' | 'cancelled' | 'failed';
  readonly replayed: number;
  /** Known only when the messages were named. */
  readonly total: number | undefined;
  readonly error?: string;
}

export interface TransactionsView {
  /** Undefined without a data source. */
  readonly status: TransactionsStatus | undefined;
  readonly inDoubt: readonly InDoubtTransaction[];
}

export interface BodyView {
  readonly format: 'json' | 'text' | 'hex';
  readonly text: string;
  /** The size of the whole body. */
  readonly bytes: number;
  readonly cut: boolean;
}

export interface DeadMessageView extends Omit<DeadMessage, 'headers' | 'body' | 'raw'> {
  readonly headers: Readonly<Record<string, string>>;
  readonly body: BodyView;
}

export interface DeadMessagePage {
  readonly messages: readonly DeadMessageView[];
  readonly more: boolean;
}
