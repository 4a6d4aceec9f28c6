import { refusal } from '../broker/check-message.js';
import type { Clock } from '../common/clock.js';
import { errorMessage } from '../common/describe-error.js';
import type { OutgoingMessage } from '../message/message.js';
import { UnitOfWork } from '../transaction/unit-of-work.js';
import { compose } from './compose.js';
import { numberOption } from './number-option.js';
import type { Outbound } from './outbound.js';
import type { Partitions } from './partitions.js';
import type { Requests } from './requests.js';
import type { RequestOptions, SendOptions } from './send-options.js';

export interface SendInterceptor {
  send<Result>(
    message: OutgoingMessage,
    submit: (message: OutgoingMessage) => Result,
  ): Result | Promise<Awaited<Result>>;
}

export interface ProducerParts {
  readonly telemetry: SendInterceptor;
  readonly outbound: Outbound;
  readonly requests: Requests;
  readonly partitions: Partitions;
  readonly clock: Clock;
  readonly connected: boolean;
  /** For a send that comes before the module's own start. */
  connect(): Promise<void>;
}

const REQUEST_TIMEOUT = 30_000;

/** Sends messages. Inject it anywhere. */
export class MessageProducer {
  readonly #parts: ProducerParts;

  constructor(parts: ProducerParts) {
    this.#parts = parts;
  }

  /**
   * Resolves when the broker has confirmed the message. In a handler or a database transaction it resolves
   * earlier, and the message leaves only if that succeeds.
   */
  async send(destination: string, body: unknown, options: SendOptions = {}): Promise<void> {
    if (!this.#parts.connected) await this.#parts.connect();
    const { telemetry, outbound } = this.#parts;
    const message = this.#compose(destination, body, options);
    const pending = telemetry.send(message, (traced) => outbound.submit(traced, options.manager));
    if (pending) await pending;
  }

  /** Resolves to the result of the destination's handler. The request leaves at once, also from a handler. */
  async request<Reply = unknown>(
    destination: string,
    body: unknown,
    options: RequestOptions<Reply> = {},
  ): Promise<Reply> {
    if (!this.#parts.connected) await this.#parts.connect();
    const { timeout, body: format, ...sendOptions } = options;
    const wait = refusing(destination, () => numberOption('timeout', timeout)) ?? REQUEST_TIMEOUT;
    const request = this.#compose(destination, body, sendOptions);
    const { telemetry, requests } = this.#parts;
    return telemetry.send(request, (traced) =>
      UnitOfWork.outside(() => requests.ask(traced, wait, format)),
    ) as Promise<Reply>;
  }

  #compose(destination: string, body: unknown, options: SendOptions): OutgoingMessage {
    const { outbound, partitions, clock } = this.#parts;
    const origin = { clock, partitions, handling: outbound.handling() };
    const message = refusing(destination, () => compose(destination, body, options, origin));
    outbound.check(message);
    return message;
  }
}

/** Whatever is wrong with a call's arguments, the caller gets a `SendRefusedError`. */
function refusing<Result>(destination: string, read: () => Result): Result {
  try {
    return read();
  } catch (cause) {
    throw refusal(String(destination), errorMessage(cause), { cause });
  }
}
