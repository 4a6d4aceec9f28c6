import { randomUUID } from 'node:crypto';
import type { Broker, Delivery, Subscription } from '../broker/broker.js';
import { BrokerUnavailableError } from '../common/errors.js';
import { type CopyTarget, exactCopyOf } from '../message/copies.js';
import { HEADER } from '../message/header-names.js';
import { EndMarkers } from './end-markers.js';
import { isDeadOf, requestFor } from './inspection.js';
import { Removals } from './removals.js';

export interface Visitor {
  /** It wants no further message. */
  satisfied(): boolean;
  /** Returns nothing to leave the message, or a promise to remove it once that resolves. A copy carries `stamp`. */
  visit(message: Delivery, stamp: Record<string, string>): Promise<void> | void;
  /** The walk's last marker stays on the queue until this resolves. */
  atEnd?(marker: string): Promise<void>;
}

/** A broker keeps what is unacknowledged in memory, and at some point hands over no more. */
const MOST_HELD = 20_000;
const MOST_HELD_BYTES = 64 * 1024 * 1024;
const TICK = 25;
const LONGEST_SILENCE = 30_000;

/**
 * One pass over an endpoint's messages in a dead queue. What stays is held unacknowledged, and is back in its
 * place when the walk ends. Where holding costs too much, the rest moves to the back, all of it and so in order.
 */
export class Walk {
  private readonly id = randomUUID();
  private readonly stamp = { [HEADER.walk]: this.id };
  private readonly began = new Date().toISOString();
  private readonly markers: EndMarkers;
  private readonly removals = new Removals(
    (throttled) => this.subscription?.throttle(throttled),
    (error) => this.end(error),
  );
  private subscription: Subscription | undefined;
  private state: 'subscribing' | 'walking' | 'past the end' | 'over' = 'subscribing';
  private failure: unknown;
  private onEnd = (): void => {};
  private moving = false;
  private held = 0;
  private heldBytes = 0;
  /** Counted in ticks, so that a busy event loop isn't taken for a silent broker. */
  private silence = 0;
  private sinceMarker = 0;

  constructor(
    private readonly broker: Broker,
    private readonly queue: CopyTarget,
    private readonly endpoint: string | undefined,
    private readonly visitor: Visitor,
  ) {
    this.markers = new EndMarkers(broker, queue, this.id);
  }

  async run(): Promise<void> {
    const ended = new Promise<void>((resolve) => (this.onEnd = resolve));
    this.subscription = this.broker.subscribe(requestFor('holding', this.queue, this.endpoint), {
      onDelivery: (delivery) => this.step(() => this.receive(delivery)),
      onState: (state) =>
        state.state === 'down' ? this.end(state.cause) : this.step(() => (this.state = 'walking')),
    });
    const ticker = setInterval(() => this.step(() => this.tick()), TICK);
    await ended;
    clearInterval(ticker);
    await this.removals.whenIdle();
    if (this.failure === undefined) await this.subscription.settle?.().catch((error) => this.end(error));
    await this.subscription.close();
    if (this.failure !== undefined) throw this.failure as Error;
  }

  private step(action: () => unknown): void {
    if (this.state === 'over') return;
    try {
      action();
      // A marker that is out has to be fetched back.
      if (this.visitor.satisfied() && !this.markers.anyPosted) this.end();
    } catch (error) {
      this.end(error);
    }
  }

  private receive(delivery: Delivery): void {
    const { headers } = delivery;
    const marker = headers[HEADER.marker];
    this.silence = this.sinceMarker = 0;
    if (marker !== undefined) return this.reach(marker, delivery);
    if (this.state === 'past the end') return;

    const cameBack = headers[HEADER.walk] === this.id;
    this.moving ||= !!delivery.wornByReturns || this.held >= MOST_HELD || this.heldBytes >= MOST_HELD_BYTES;
    const growing = cameBack || (headers[HEADER.failedAt] ?? '') > this.began;
    if ((this.moving || growing) && !this.markers.anyPosted) this.postMarker();
    if (cameBack) return;

    const wanted = isDeadOf(this.endpoint, delivery) && !this.visitor.satisfied();
    const removal = (wanted && this.visitor.visit(delivery, this.stamp)) || this.keep(delivery);
    if (removal) this.removals.add(delivery, removal);
  }

  private keep(delivery: Delivery): Promise<void> | undefined {
    // A copy of another producer's message may lose what STOMP can't carry, so it is the last resort.
    const copyable = delivery.headers[HEADER.reason] !== undefined || delivery.wornByReturns;
    if (this.moving && copyable) return this.broker.send(exactCopyOf(delivery, this.queue, this.stamp));
    this.held++;
    this.heldBytes += delivery.body.length;
    return undefined;
  }

  /** Another walk's marker goes too: that walk has crashed, or will post another. */
  private reach(marker: string, delivery: Delivery): void {
    const last = this.markers.isLast(marker);
    this.removals.add(delivery, (last && this.visitor.atEnd?.(marker)) || Promise.resolve());
    if (this.markers.isOurs(marker)) this.state = 'past the end';
    if (last) this.end();
  }

  private tick(): void {
    if (this.broker.status().state === 'closed') throw new BrokerUnavailableError('it is shutting down');
    if (this.state === 'subscribing' || !this.removals.idle) return;
    if ((this.sinceMarker += TICK) >= this.markers.patience) this.postMarker();
    if ((this.silence += TICK) < LONGEST_SILENCE) return;
    throw new BrokerUnavailableError(
      'the end of the queue did not come. Another consumer may be taking its messages, or those of others may ' +
        'block it. Try again, or give the endpoint a deadMessageDestination of its own',
    );
  }

  private postMarker(): void {
    this.sinceMarker = 0;
    this.markers.post().catch((error: unknown) => this.end(error));
  }

  private end(failure?: unknown): void {
    this.failure ??= failure;
    this.state = 'over';
    this.onEnd();
  }
}
