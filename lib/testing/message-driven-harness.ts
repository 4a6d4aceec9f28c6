import type { Runtime } from '../module/runtime.js';
import type { RequestOptions, SendOptions } from '../producer/send-options.js';
import { Courier } from './courier.js';
import type { Outcome } from './outcomes.js';
import { checkStarted, Pacer } from './pacer.js';
import {
  type DeadMessageRecord,
  deadRecordOf,
  isBoundFor,
  isDead,
  type MessageRecord,
  recordOf,
} from './records.js';
import type { TestBed } from './test-bed.js';

export type DeliverOptions = Omit<SendOptions, 'manager'>;

/** Feeds the application's endpoints, moves their clock, and shows what came out. */
export class MessageDrivenHarness {
  /** The real time, in milliseconds, after which a wait fails. */
  patience = 10_000;
  readonly #bed: TestBed;
  readonly #runtime: Runtime;
  readonly #pacer: Pacer;
  readonly #courier: Courier;

  constructor(bed: TestBed, runtime: Runtime) {
    this.#bed = bed;
    this.#runtime = runtime;
    this.#pacer = new Pacer(bed, runtime, this);
    this.#courier = new Courier(bed, runtime, this.#pacer);
  }

  /** Resolves when the message is completed or dead, passing through every wait on the way. */
  async deliver(destination: string, body: unknown, options: DeliverOptions = {}): Promise<Outcome> {
    const message = this.#courier.compose(destination, body, options);
    const [outcome] = await this.#courier.follow(message, { single: true });
    return outcome as Outcome;
  }

  /** Like `deliver`, for a topic. Resolves to an outcome for each subscriber, in the order of their names. */
  async publish(destination: string, body: unknown, options: DeliverOptions = {}): Promise<Outcome[]> {
    const message = this.#courier.compose(destination, body, options);
    const outcomes = await this.#courier.follow(message, { single: false });
    return outcomes.sort((a, b) => (a.endpoint < b.endpoint ? -1 : 1));
  }

  /** Puts a message on the broker. It waits for nothing, and no time passes. */
  async send(destination: string, body: unknown, options: DeliverOptions = {}): Promise<void> {
    await this.#runtime.brokers.send(this.#courier.compose(destination, body, options));
  }

  /** `MessageProducer.request`, passing through the waits before the reply or the timeout. */
  async request<Reply = unknown>(
    destination: string,
    body: unknown,
    options?: RequestOptions<Reply>,
  ): Promise<Reply> {
    checkStarted(this.#runtime);
    let settled = false;
    const reply = this.#runtime.producer.request(destination, body, options).finally(() => (settled = true));
    return (await Promise.all([reply, this.#pacer.run(Infinity, () => settled)]))[0];
  }

  /** Resolves when nothing more happens unless time passes. */
  idle(): Promise<void> {
    return this.#pacer.run(-Infinity);
  }

  /** Passes through every redelivery, batch timeout and delay, until nothing is left to happen. */
  settle(): Promise<void> {
    return this.#pacer.run(Infinity);
  }

  /** Lets this much time pass. What is due on the way runs in order, each to its end. */
  async advance(milliseconds: number): Promise<void> {
    const horizon = this.#timeIn(milliseconds);
    await this.#pacer.run(horizon);
    this.#bed.clock.moveTo(horizon);
  }

  /** Moves the clock without waiting for running handlers, to make one run past its `timeout`. */
  jump(milliseconds: number): void {
    this.#bed.clock.moveTo(this.#timeIn(milliseconds));
  }

  /** The endpoints' time, in milliseconds since the epoch. */
  now(): number {
    return this.#bed.clock.now();
  }

  /** What the application has sent, oldest first. A send that was rolled back is not there. */
  sent<Body = unknown>(destination?: string): MessageRecord<Body>[] {
    const { partitions } = this.#runtime;
    return this.#bed.recorded
      .filter(
        (each) => !isDead(each) && (destination === undefined || isBoundFor(each, destination, partitions)),
      )
      .map(recordOf<Body>);
  }

  /** What has died, oldest first. */
  dead<Body = unknown>(endpoint?: string): DeadMessageRecord<Body>[] {
    const dead = this.#bed.recorded.filter(isDead).map(deadRecordOf<Body>);
    if (endpoint === undefined) return dead;
    // Throws for a misspelt name, which would otherwise pass for an endpoint where nothing died.
    const { name } = this.#runtime.container.endpoint(endpoint);
    return dead.filter((each) => each.endpoint === name);
  }

  /** Forgets what was sent and what died. */
  clear(): void {
    this.#bed.recorded.length = 0;
  }

  #timeIn(milliseconds: number): number {
    if (Number.isFinite(milliseconds) && milliseconds >= 0) return this.now() + milliseconds;
    throw new RangeError(
      `Time can't pass by ${milliseconds}. Give milliseconds from 0 up, or call settle().`,
    );
  }
}
