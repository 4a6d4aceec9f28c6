import { formatAddress } from '../message/address.js';
import type { DeliveryLog } from '../transaction/delivery-log.js';
import { MemoryLog } from '../transaction/memory-log.js';
import { Consumer, needsFeed } from './consumer.js';
import { InterruptedError } from './delivery/confirm.js';
import type { Handler } from './delivery/message-context.js';
import { Worker } from './delivery/worker.js';
import { type Condition, conditionOf, type EndpointParts } from './endpoint-condition.js';
import type { ContainerScope, EndpointScope } from './endpoint-scope.js';
import type { EndpointSettings } from './endpoint-settings.js';
import { type EndpointStatus, statusOf } from './endpoint-status.js';
import { CircuitBreaker } from './failure/circuit-breaker.js';
import { DatabaseOutage } from './failure/database-outage.js';
import { feedSettings, moveToQueue } from './feed.js';
import { Narrowing } from './narrowing.js';
import { Statistics } from './statistics.js';
import { oneRound, prefetchFor } from './window.js';

const HANDLERS_WHILE = { closed: Infinity, 'half-open': 1, open: 0 };

/** One handler on one destination. It compares what should be with what is, whenever either changes. */
export class Endpoint implements EndpointParts {
  readonly scope: EndpointScope;
  readonly outage: DatabaseOutage;
  readonly breaker: CircuitBreaker;
  readonly worker: Worker;
  intent: EndpointParts['intent'] = 'none';
  consumer: Consumer | undefined;
  feed: Endpoint | undefined;
  private readonly narrowing: Narrowing;
  private announced: Condition = { state: 'starting' };
  private onSettled: (() => void)[] = [];

  constructor(
    container: ContainerScope,
    settings: EndpointSettings,
    handler: Handler,
    private readonly owner?: Endpoint,
  ) {
    const statistics = new Statistics(container.clock);
    this.scope = { ...container, settings, handler, statistics, log: logFor(settings, container) };
    this.outage = new DatabaseOutage(this.scope.log, this.update);
    this.breaker = new CircuitBreaker(settings.circuitBreaker, container.clock, this.update);
    this.worker = new Worker(this.scope, this.outage, this.breaker, this.update);
    this.narrowing = new Narrowing(this.scope, this.worker, this.update);
  }

  /** Whether it has work that would go on with no further message, and no time passing. */
  get busy(): boolean {
    const { drained, pool } = this.worker.schedule;
    const starting = this.consumer?.intake.busy === true || (pool.waiting > 0 && !pool.held);
    return !drained || starting || !this.settled;
  }

  status(): EndpointStatus {
    return statusOf(this);
  }

  /** Resolves once it is subscribed, or drained and unsubscribed, or knows that the broker is down. */
  want(intent: 'run' | 'pause' | 'stop'): Promise<void> {
    if (this.intent !== 'stop') this.intent = intent;
    if (intent === 'stop') void this.feed?.want('stop');
    return this.whenSettled();
  }

  resize(size: number): Promise<void> {
    this.worker.schedule.pool.resize(size);
    this.narrowing.widest = Infinity;
    return this.whenSettled();
  }

  /** For a shutdown that has run out of time: rolls back what is running, and unsubscribes. */
  async abort(): Promise<void> {
    const { name } = this.scope.settings;
    this.worker.abortAll(
      new InterruptedError(`Endpoint "${name}" was still running when the shutdown timed out.`),
    );
    await Promise.all([this.consumer?.close(), this.feed?.abort()]);
  }

  readonly update = (): void => {
    const { schedule } = this.worker;
    if (this.intent === 'stop') [this.outage, this.breaker, this.narrowing].forEach((part) => part.stop());
    if (this.wantedPrefetch() > 0 && !this.consumer) this.subscribe();

    const { consumer } = this;
    const leaving = consumer !== undefined && !this.serves(consumer);
    // An acknowledgement after UNSUBSCRIBE is lost, so the running handlers finish first.
    if (leaving && schedule.drained && !consumer.closed) {
      void consumer.close().then(() => {
        this.consumer = undefined;
        this.update();
      });
    }
    schedule.pool.restrict(
      !consumer || leaving || this.outage.active ? 0 : HANDLERS_WHILE[this.breaker.state],
    );

    this.announce();
    this.owner?.update();
    if (this.settled) for (const resolve of this.onSettled.splice(0)) resolve();
  };

  private get settled(): boolean {
    const { consumer, feed } = this;
    const own = consumer
      ? this.serves(consumer) && consumer.state !== undefined
      : this.worker.schedule.drained;
    return own && (feed?.settled ?? true);
  }

  private whenSettled(): Promise<void> {
    return new Promise((resolve) => {
      this.onSettled.push(resolve);
      this.update();
    });
  }

  /** Zero if it should not be subscribed. */
  private wantedPrefetch(): number {
    const { settings, brokers } = this.scope;
    const wanted = settings.enabled && this.intent === 'run' && brokers.get(settings.broker).traits;
    if (!wanted || this.outage.lasting) return 0;
    const prefetch = Math.min(prefetchFor(settings, this.worker.schedule.pool.size), this.narrowing.widest);
    return this.breaker.keepsWindow ? prefetch : Math.min(prefetch, HANDLERS_WHILE[this.breaker.state]);
  }

  /** Subscribing anew has a cost, so a window stays while it is large enough to keep the pool busy. */
  private serves({ prefetch, closed }: Consumer): boolean {
    const wanted = this.wantedPrefetch();
    if (closed || wanted <= 1 || prefetch === 1) return !closed && prefetch === wanted;
    const round = oneRound(this.scope.settings, this.worker.schedule.pool.size);
    const enough = Math.max(wanted / 16, Math.min(wanted, round));
    return prefetch >= enough && prefetch <= this.narrowing.widest;
  }

  private subscribe(): void {
    const { scope, worker, outage, update } = this;
    this.consumer = new Consumer(scope, this.wantedPrefetch(), worker.schedule, outage, update);
    this.narrowing.watch(this.consumer.prefetch);
    if (this.feed || this.owner || !needsFeed(scope)) return;
    this.feed = new Endpoint(scope, feedSettings(scope.settings), moveToQueue, this);
    void this.feed.want('run');
  }

  private announce(): void {
    const { state, problem } = conditionOf(this);
    const same = state === this.announced.state && !problem === !this.announced.problem;
    this.announced = { state, problem };
    if (same || this.owner) return;
    const { name, address } = this.scope.settings;
    this.scope.events.emit('state', { endpoint: name, destination: formatAddress(address), state, problem });
  }
}

function logFor({ transactional, address }: EndpointSettings, { database }: ContainerScope): DeliveryLog {
  if (!transactional || !database) return new MemoryLog();
  // Every instance handles a broadcast, so none may claim it.
  return address.kind === 'topic' ? new MemoryLog(database.log) : database.log;
}
