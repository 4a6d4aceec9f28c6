import { ClientProxy, type ReadPacket, type WritePacket } from '@nestjs/microservices';
import { AsyncSubject, type Observable } from 'rxjs';
import { errorMessage } from '../common/describe-error.js';
import { ConfigurationError } from '../common/errors.js';
import type { MessageDrivenContainer } from '../container/message-driven-container.js';
import type { BrokerOptions } from '../module/options/module-options.js';
import { parseModuleOptions } from '../module/options/module-schema.js';
import { Runtime } from '../module/runtime.js';
import type { SendOptions } from '../producer/send-options.js';
import { UnitOfWork } from '../transaction/unit-of-work.js';
import { routeFor } from './client-route.js';
import { destinationOf } from './destination-of.js';
import { MessageDrivenRecord } from './message-driven-record.js';
import { reportStatus, type TransportEvents, type TransportStatus } from './status.js';

/** A broker to connect to, or the application's container, whose connections, outbox and partitions it then uses. */
export type MessageDrivenClientOptions = BrokerOptions | { container: MessageDrivenContainer };

/** A `ClientProxy` on `MessageProducer`. The pattern is the destination, and the data is the whole body. */
export class MessageDrivenClient extends ClientProxy<TransportEvents> {
  readonly #runtime: Runtime;
  private readonly shared: boolean;
  private readonly endStatus: () => void;

  // `ClientsModule` types the options of a `customClass` as any record.
  constructor(options: MessageDrivenClientOptions | Record<string, unknown> = {}) {
    super();
    this.shared = 'container' in options;
    const runtime =
      'container' in options
        ? Runtime.of(options.container as object)
        : new Runtime(parseModuleOptions(options, 'MessageDrivenClient'), () => undefined);
    if (!runtime) {
      throw new ConfigurationError(
        'MessageDrivenClient: "container" must be the injected MessageDrivenContainer.',
      );
    }
    this.#runtime = runtime;
    this.endStatus = reportStatus(runtime, this._status$);
  }

  // As a type argument of `ClientProxy`, the narrower type would make `ClientsModule` reject this class.
  override get status(): Observable<TransportStatus> {
    return super.status as Observable<TransportStatus>;
  }

  /** Optional: the first `emit` or `send` connects. */
  connect(): Promise<void> {
    return UnitOfWork.outside(() => this.#runtime.connect());
  }

  async close(): Promise<void> {
    if (!this.shared) await this.#runtime.close();
    this.endStatus();
  }

  /** Nest's own `emit` sends some ticks later, when a handler that didn't await it may have committed already. */
  override emit<Result = void, Input = unknown>(pattern: unknown, data: Input): Observable<Result> {
    const unit = UnitOfWork.current();
    const outcome = new AsyncSubject<Result>();
    const fail = (error: unknown): void => {
      if (outcome.observed) return outcome.error(error);
      // No one would hear of it, and the handler would commit without its event.
      if (unit?.state === 'open') unit.doom ??= error as Error;
      else this.#runtime.logger.error(`An event that no one awaited was not sent: ${errorMessage(error)}`);
      outcome.error(error);
    };
    const succeed = (): void => {
      outcome.next(undefined as Result);
      outcome.complete();
    };
    this.dispatchEvent({ pattern, data }).then(succeed, fail);
    return outcome.asObservable();
  }

  override on<
    Name extends keyof TransportEvents,
    Listener extends TransportEvents[Name] = TransportEvents[Name],
  >(name: Name, listener: Listener): void {
    this.#runtime.container.on(name, listener);
  }

  unwrap<Container = MessageDrivenContainer>(): Container {
    return this.#runtime.container as Container;
  }

  protected dispatchEvent<Result>({ pattern, data }: ReadPacket<unknown>): Promise<Result> {
    try {
      const { body, options } = MessageDrivenRecord.from(data);
      const { producer, broker } = routeFor(this.#runtime, options.broker);
      return producer.send(destinationOf(pattern), body, {
        ...(options as SendOptions),
        broker,
      }) as Promise<Result>;
    } catch (error) {
      return Promise.reject(error as Error);
    }
  }

  protected publish(
    { pattern, data }: ReadPacket<unknown>,
    callback: (packet: WritePacket) => void,
  ): () => void {
    const { body, options } = MessageDrivenRecord.from(data);
    this.#runtime.producer.request(destinationOf(pattern), body, options).then(
      (response) => {
        // Even an empty reply is a value, or `firstValueFrom` would throw for a handler that returns nothing.
        callback({ response });
        callback({ isDisposed: true });
      },
      (err: unknown) => callback({ err }),
    );
    return () => {};
  }
}
