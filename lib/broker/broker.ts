import type { Address, SubscriptionAddress } from '../message/address.js';
import type { IncomingMessage, OutgoingMessage } from '../message/message.js';

/** One broker, or one list of brokers that stand in for each other. It reconnects by itself. */
export interface Broker {
  /** Known from the first connection onwards. */
  readonly traits: BrokerTraits | undefined;

  /**
   * Makes the first attempt to connect, and keeps trying in the background if that fails.
   * Rejects with `ConfigurationError` only where retrying can't help, as with a wrong password.
   */
  start(onChange: (status: BrokerStatus) => void): Promise<void>;

  status(): BrokerStatus;

  /** Throws `SendRefusedError` for a message that this broker is known to refuse or to mishandle. */
  check(message: OutgoingMessage): void;

  /**
   * Resolves when the broker has the message. Sends made together share a round trip and keep their order.
   * Rejects with `SendRefusedError`, which holds up no other message, or after `sendTimeout` with
   * `BrokerUnavailableError`.
   */
  send(message: OutgoingMessage): Promise<void>;

  /** Consumes on a connection of its own, through every reconnection, until it is closed. */
  subscribe(request: SubscriptionRequest, listener: SubscriptionListener): Subscription;

  /** Gives pending sends a bounded time, settles the rest, and closes every connection. */
  close(): Promise<void>;
}

export interface BrokerTraits {
  /** How long a delivery may stay unacknowledged before the broker takes offence. */
  readonly ackDeadline: number;
  readonly canBrowse?: boolean;
  /** Whether the broker can share this subscription only as a plain queue, which a `feed` must fill. */
  needsFeed(address: SubscriptionAddress, selector: string | undefined): boolean;
  /** Whether a send to this address reaches the consumers of this address and no one else. */
  canRequeue(address: Address): boolean;
}

export interface BrokerStatus {
  readonly state: 'connecting' | 'connected' | 'down' | 'closed';
  /** With no credentials. */
  readonly url: string;
  /** Such as `ActiveMQ/5.17.2`. */
  readonly server?: string;
  readonly error?: string;
}

export type Source =
  | Address
  /** The durable subscription behind `of`. One instance holds it, and the others stand by. */
  | { readonly kind: 'feed'; readonly of: SubscriptionAddress }
  /** A private destination for replies, which leaves nothing on the broker when closed. */
  | { readonly kind: 'replies' };

export interface SubscriptionRequest {
  readonly source: Source;
  readonly selector?: string;
  /** The most messages that may be unacknowledged at once. */
  readonly prefetch: number;
  /** The consumer collects this many before it acknowledges any. */
  readonly batchSize?: number;
  /**
   * It looks through a queue in order. A broker with no selectors then ignores this one's.
   * `browsing` takes nothing, and ends with a delivery whose `mdb_marker` is empty.
   */
  readonly inspecting?: 'holding' | 'browsing';
}

export type SubscriptionState =
  /** For `replies`, `replyTo` is what a request's `reply-to` must say until the next change. */
  | { readonly state: 'active'; readonly replyTo?: string }
  /** Another instance holds the `feed`. */
  | { readonly state: 'standby' }
  /** The cause is a `ConfigurationError` if the broker can't or won't serve this request. */
  | { readonly state: 'down'; readonly cause: Error };

export interface SubscriptionListener {
  onDelivery(delivery: Delivery): void;
  /** Called after each attempt to subscribe. From `down` on, every earlier delivery is the broker's again. */
  onState(state: SubscriptionState): void;
}

export interface Subscription {
  /** Stops or restarts deliveries, to bound memory. Acknowledgements still go out. */
  throttle(throttled: boolean): void;
  /** Ends deliveries, and resolves once the broker has every acknowledgement, however far behind it is. */
  settle?(): Promise<void>;
  /** Waits a bounded time for the broker to take the acknowledgements so far, and returns it the rest. */
  close(): Promise<void>;
}

export interface Delivery extends IncomingMessage {
  /** It may be a Java `MapMessage` or `ObjectMessage`, whose body STOMP doesn't carry: a copy would lose it. */
  readonly opaque: boolean;
  /** It is opaque, no STOMP producer sent it, and the broker keeps it for as long as we don't acknowledge it. */
  readonly irreplaceable?: boolean;
  /** It was handed back before, and that counted towards a limit past which it is dropped or moved away. */
  readonly wornByReturns?: boolean;
  /** Does nothing the second time, or once the connection that delivered it is gone. */
  ack(): void;
  /** Leaves an opaque message to the broker's own dead queue. False if the broker would drop it instead. */
  abandon(): boolean;
}
