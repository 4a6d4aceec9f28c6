import Denque from 'denque';
import type { Delivery, SubscriptionRequest } from '../../broker.js';
import type { Connection } from '../connection/connection.js';
import type { ConsumerHeaders, Dialect, SubscribePlan, BrokerWindow } from '../dialects/dialect.js';
import type { Frame, FrameHeaders } from '../wire/frame.js';
import { ReadBrake } from './read-brake.js';
import { Rush } from './rush.js';
import { type DeliveryOwner, StompDelivery } from './stomp-delivery.js';

/** How much may wait here, from a broker that sends more than the prefetch, before we stop reading. */
const MOST_HELD_BYTES = 8 * 1024 * 1024;
/** Heart-beats find a dead broker sooner. This is for one with a window of acknowledgements to work off. */
const SETTLE_TIMEOUT = 300_000;
/**
 * Each write of acknowledgements wakes the broker, and the messages that it frees wake us. With this many
 * unfinished messages in hand for each acknowledgement, no handler runs short of work while they gather.
 */
const IN_HAND_TO_GATHER = 32;

/**
 * A subscription's life on one connection. Each message is acknowledged by itself: with cumulative
 * acknowledgements, one slow message would hold back all that finish after it.
 */
export class StompConsumer implements DeliveryOwner, BrokerWindow {
  readonly durable: boolean;
  count = 0;
  bytes = 0;
  arrivedSinceAck = 0;
  closedFor: Error | undefined;
  /** Arrived, and not yet handed to the listener. */
  private readonly held = new Denque<StompDelivery>();
  private heldBytes = 0;
  private readonly ids = new Set<string | undefined>();
  private readonly brake: ReadBrake;
  private readonly rush: Rush;
  private onDelivery: ((delivery: Delivery) => void) | undefined;
  private throttled = false;
  private releasing = false;
  private settling = false;

  constructor(
    private readonly connection: Connection,
    readonly dialect: Dialect,
    private readonly request: SubscriptionRequest,
    private readonly plan: SubscribePlan,
    heartbeat: number,
  ) {
    this.durable = request.source.kind !== 'topic' && request.source.kind !== 'replies';
    this.brake = new ReadBrake(connection, dialect.deafWhileBlocked ? heartbeat : 0);
    this.rush = new Rush(request.prefetch, () => this.brake.rest());
    connection.onMessage = (frame) => this.receive(frame);
    connection.gatherWhile((acks) => acks * IN_HAND_TO_GATHER <= this.count);
  }

  subscribe(timeout: number): Promise<void> {
    const { headers, beside } = this.plan;
    const consumers = [{ ...headers, id: 'main' }, ...(beside ? [beside] : [])];
    return this.connection.answered(timeout, (done) => {
      for (const each of consumers) this.addConsumer(each, each === consumers.at(-1) ? done : () => {});
    });
  }

  addConsumer(headers: ConsumerHeaders, onReceipt?: () => void): void {
    this.ids.add(headers.id);
    this.connection.send('SUBSCRIBE', { ...headers, ack: 'client-individual' }, onReceipt);
  }

  removeConsumer(id: string | undefined, onReceipt?: () => void): void {
    this.ids.delete(id);
    this.connection.send('UNSUBSCRIBE', { id }, onReceipt);
  }

  deliverTo(onDelivery: (delivery: Delivery) => void): void {
    this.onDelivery = onDelivery;
    this.release();
  }

  throttle(throttled: boolean): void {
    this.throttled = throttled;
    if (throttled) this.brake.set(true);
    else this.releaseSoon();
  }

  finish(command: 'ACK' | 'NACK', headers: FrameHeaders, size: number): void {
    this.connection.send(command, headers);
    this.count--;
    this.bytes -= size;
    this.arrivedSinceAck = 0;
    if (!this.held.isEmpty()) this.releaseSoon();
  }

  settle(): Promise<void> {
    this.settling = true;
    this.held.clear();
    this.heldBytes = 0;
    this.brake.set((this.throttled = false));
    return this.connection.answered(SETTLE_TIMEOUT, (done) => {
      this.connection.send('BEGIN', { transaction: 'settle' });
      this.connection.send('ABORT', { transaction: 'settle' }, done);
    });
  }

  /**
   * Unsubscribing first hands back what is unacknowledged as undelivered, where the broker tells these apart.
   * Only its receipt says that all is back: Artemis hangs up at a DISCONNECT while it is still at it.
   */
  close(cause?: Error): Promise<void> {
    this.closedFor ??= cause;
    return this.connection.disconnect((done) => {
      for (const id of this.ids) this.removeConsumer(id, this.ids.size === 1 ? done : undefined);
    });
  }

  private receive(frame: Frame): void {
    if (this.settling || !this.ids.has(frame.headers['subscription'])) return;
    this.count++;
    this.bytes += frame.size;
    this.arrivedSinceAck++;
    this.heldBytes += frame.size;
    this.held.push(new StompDelivery(frame, this));
    this.rush.arrived();
    this.plan.onArrival?.(this, frame.headers);
    this.release();
  }

  /** Never from inside the listener's own call. */
  private releaseSoon(): void {
    if (!this.releasing) queueMicrotask(() => ((this.releasing = false), this.release()));
    this.releasing = true;
  }

  private release(): void {
    const { held, connection, onDelivery } = this;
    if (!onDelivery) return;
    while (!this.throttled && connection.isOpen && this.count - held.length < this.request.prefetch) {
      const delivery = held.shift();
      if (!delivery) break;
      this.heldBytes -= delivery.size;
      onDelivery(delivery);
    }
    this.brake.set(this.throttled || this.heldBytes > MOST_HELD_BYTES);
  }
}
