import type { Address } from './address.js';

export type MessageHeaders = Readonly<Record<string, string | undefined>>;

/** How the broker typed a body: a JMS `TextMessage`, a `BytesMessage`, or not at all. */
export type BodyForm = 'text' | 'bytes' | 'untyped';

export interface IncomingMessage {
  /** As the broker sent them, except that `reply-to` is a destination that `send` accepts. */
  readonly headers: MessageHeaders;
  /** A `text` body is UTF-8, whatever its `content-type` says: the broker has decoded it already. */
  readonly body: Buffer;
  readonly form: BodyForm;
  /** The broker's id for it, if that stays the same through redeliveries. */
  readonly brokerId: string | undefined;
  /** It may have been delivered before. Brokers also set this on what was merely prefetched. */
  readonly redelivered: boolean;
  /** Milliseconds since the epoch. */
  readonly expiresAt: number | undefined;
  /** The headers that a copy keeps: the producer's own, without what the broker or the delivery added. */
  portableHeaders(): Record<string, string>;
}

export interface OutgoingMessage {
  /** A key of the `brokers` option, or `DEFAULT_BROKER`. */
  readonly broker: string;
  readonly destination: Address;
  /**
   * The user's headers, ours, and `content-type`, `correlation-id`, `type`, `priority` and `reply-to`
   * (`/queue/x`, `/topic/x` or a native destination). The broker layer adds its own to a copy.
   */
  readonly headers: Readonly<Record<string, string>>;
  readonly body: Buffer;
  /** Text is UTF-8, and reaches Java as a `TextMessage`. */
  readonly form: 'text' | 'bytes';
  readonly persistent: boolean;
  /** Milliseconds since the epoch. */
  readonly expiresAt?: number;
  /** Milliseconds since the epoch. No consumer gets the message earlier. */
  readonly notBefore?: number;
}

export const DEFAULT_BROKER = 'default';
