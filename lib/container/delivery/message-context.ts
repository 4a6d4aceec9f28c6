import type { EntityManager } from 'typeorm';
import type { MessageHeaders } from '../../message/message.js';
import type { CompletedBy } from '../scheduling/job.js';

export interface ReceivedMessage<Body = unknown> {
  /** It stays the same through redeliveries, dead-lettering and replay. */
  readonly id: string;
  readonly headers: MessageHeaders;
  readonly body: Body;
  /** The body as it arrived. */
  readonly raw: Buffer;
  /** Counted from 1. */
  readonly attempt: number;
}

/** A handler's second argument. In a batch, `id`, `headers` and `raw` are the first message's. */
export interface MessageContext<Body = unknown> extends Omit<ReceivedMessage<Body>, 'body'> {
  readonly endpoint: string;
  readonly destination: string;
  /** Aborted when the handler runs past its `timeout`, or past the application's shutdown. */
  readonly signal: AbortSignal;
  /** The handler's transaction. Reading it throws if the module has no `dataSource`. */
  readonly manager: EntityManager;
  /** The batch without its duplicates, or else the one message. */
  readonly messages: readonly ReceivedMessage<Body>[];
  /** Undefined unless the endpoint has the `batch` option. */
  readonly completedBy: CompletedBy | undefined;
  /** Calls back if the handler succeeds and its transaction commits. A crash in between skips the call. */
  afterCommit(callback: () => unknown): void;
  /** Runs queries and sends that take effect at once, whatever becomes of the handler. */
  outsideTransaction<Result>(action: () => Result): Result;
}

/** What the container calls. It returns a value or a promise. */
export type Handler = (input: unknown, context: MessageContext) => unknown;
