import type { BodyForm, OutgoingMessage } from '../../../message/message.js';
import type { BrokerTraits, SubscriptionRequest } from '../../broker.js';
import type { BrokerError } from '../connection/broker-error.js';
import type { Connection } from '../connection/connection.js';
import type { Frame, FrameHeaders } from '../wire/frame.js';

/** All that differs between brokers. An instance may learn, so it serves one sender or one subscription. */
export interface Dialect extends BrokerTraits {
  readonly server: string;
  /** Whether sends share a disk sync only inside a transaction, whose receipt then confirms them all. */
  readonly sendsInTransactions: boolean;
  /** Whether the broker stops hearing our heart-beats while it can't write to us. */
  readonly deafWhileBlocked: boolean;

  /** The largest frame that this version of the broker takes, unless it was set otherwise. */
  maxFrameSize(): number;

  /** Whether the broker adds this header, or obeys it. No producer may set it, and no copy keeps it. */
  ownsHeader(name: string): boolean;
  /** Why this broker would refuse the message, with the fix. */
  objection(message: OutgoingMessage): string | undefined;
  /** Throws `SendRefusedError` for what the broker has no way to do. */
  sendPlan(message: OutgoingMessage): SendPlan;

  /** Throws `ConfigurationError` for what the broker has no way to do. */
  subscribePlan(request: SubscriptionRequest, connection: Connection): SubscribePlan;
  /** Puts a MESSAGE frame in our terms. It may change the frame's headers. */
  read(frame: Frame): Reading;
  brokerId(headers: FrameHeaders): string | undefined;
  /** Whether a NACK would move the message to the broker's own dead queue. */
  canAbandon(headers: FrameHeaders): boolean;
  /** Whether it came by a protocol that has maps and objects, as STOMP has not. */
  isForeign(headers: FrameHeaders): boolean;
  /** Whether it has spent any of a limit on deliveries. */
  isWornByReturns(headers: FrameHeaders): boolean;

  /** Takes in an error. True if the same request will now be made differently, and is worth another try. */
  learn(error: BrokerError): boolean;
}

export interface SendPlan {
  readonly headers: FrameHeaders & { destination: string };
  /** Takes the place of the message's own. */
  readonly body?: Buffer;
  /** A destination that has to exist by the time the message moves on. */
  readonly declare?: string;
  /** How much longer the connection may be used, where only a new one would notice a deleted destination. */
  readonly lease?: number;
}

export interface SubscribePlan {
  readonly headers: FrameHeaders;
  /** A second consumer on the same connection. */
  readonly beside?: ConsumerHeaders;
  /** What CONNECT must say. */
  readonly clientId?: string;
  readonly replyTo?: string;
  /** Called after each message that arrives, for a broker that needs help to keep the window full. */
  readonly onArrival?: (window: BrokerWindow, headers: FrameHeaders) => void;
}

export type ConsumerHeaders = FrameHeaders & { id: string };

/** What the broker has sent and we have not acknowledged. */
export interface BrokerWindow {
  readonly count: number;
  readonly bytes: number;
  readonly arrivedSinceAck: number;
  /** Adds a consumer whose messages are delivered like the first one's. */
  addConsumer(headers: ConsumerHeaders, onReceipt?: () => void): void;
  /** Only for one that has delivered nothing. What is on its way from it goes back to the broker. */
  removeConsumer(id: string): void;
  /** Hands everything back to the broker, and ends the connection. */
  close(cause: Error): Promise<void>;
}

export interface Reading {
  readonly body: Buffer;
  readonly form: BodyForm;
  readonly opaque: boolean;
}
