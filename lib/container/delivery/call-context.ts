import type { EntityManager } from 'typeorm';
import { ConfigurationError, RolledBackError } from '../../common/errors.js';
import { formatAddress } from '../../message/address.js';
import type { MessageHeaders } from '../../message/message.js';
import { UnitOfWork } from '../../transaction/unit-of-work.js';
import type { EndpointScope } from '../endpoint-scope.js';
import type { HeldMessage } from '../held-message.js';
import type { CompletedBy, Job } from '../scheduling/job.js';
import type { MessageContext, ReceivedMessage } from './message-context.js';

/** What one call of a handler is about. */
export interface HandlerCall {
  readonly scope: EndpointScope;
  readonly unit: UnitOfWork;
  readonly job: Job;
  readonly first: HeldMessage;
  readonly messages: readonly HeldMessage[];
  readonly bodies: readonly unknown[];
  signal(): AbortSignal;
}

/** Most handlers use little of their context, so each part is made when it is first read. */
export class CallContext implements MessageContext {
  readonly id: string;
  readonly headers: MessageHeaders;
  readonly attempt: number;
  readonly endpoint: string;
  readonly destination: string;
  readonly completedBy: CompletedBy | undefined;
  // Hidden from `console.log` and `JSON.stringify`, which would reach the broker's settings through it.
  readonly #call: HandlerCall;
  #messages: ReceivedMessage[] | undefined;
  #raw: Buffer | undefined;

  constructor(call: HandlerCall) {
    this.#call = call;
    this.id = call.first.id;
    this.headers = call.first.delivery.headers;
    this.attempt = call.job.attempts + 1;
    this.endpoint = call.scope.settings.name;
    this.destination = formatAddress(call.scope.settings.address);
    this.completedBy = call.job.completedBy;
  }

  /** For the library's own handlers. */
  static callOf(context: MessageContext): HandlerCall {
    return (context as CallContext).#call;
  }

  get raw(): Buffer {
    return (this.#raw ??= Buffer.from(this.#call.first.delivery.body));
  }

  get signal(): AbortSignal {
    return this.#call.signal();
  }

  get manager(): EntityManager {
    const manager = this.#call.unit.manager ?? this.#call.scope.database?.manager;
    if (manager) return manager;
    throw new ConfigurationError(
      `Endpoint "${this.endpoint}" reads context.manager, but has no database. Give MessageDrivenModule a dataSource.`,
    );
  }

  get messages(): readonly ReceivedMessage[] {
    const { messages, bodies } = this.#call;
    return (this.#messages ??= messages.map((message, index) => received(message, bodies[index])));
  }

  readonly afterCommit = (callback: () => unknown): void => {
    const { unit } = this.#call;
    if (unit.state === 'open') return void unit.afterCommit.push(callback);
    const Failure = unit.state === 'rolled-back' ? RolledBackError : Error;
    throw new Failure(
      `Endpoint "${this.endpoint}" called afterCommit after its handler ended. Await that work.`,
    );
  };

  readonly outsideTransaction = outsideTransaction;
}

function outsideTransaction<Result>(action: () => Result): Result {
  return UnitOfWork.outside(action);
}

function received({ id, delivery, attempts }: HeldMessage, body: unknown): ReceivedMessage {
  let raw: Buffer | undefined;
  return {
    id,
    headers: delivery.headers,
    body,
    attempt: attempts + 1,
    get raw() {
      return (raw ??= Buffer.from(delivery.body));
    },
  };
}
