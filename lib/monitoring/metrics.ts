import {
  type BatchObservableCallback,
  createNoopMeter,
  type Histogram,
  type Meter,
  metrics,
  type Observable,
} from '@opentelemetry/api';
import type { Brokers } from '../broker/brokers.js';
import { describeError } from '../common/describe-error.js';
import type { Handler } from '../container/delivery/message-context.js';
import type { EndpointSettings } from '../container/endpoint-settings.js';
import type { EndpointStatus } from '../container/endpoint-status.js';
import type { MessageDrivenContainer } from '../container/message-driven-container.js';
import { HEADER } from '../message/header-names.js';
import { ENDPOINT_ATTRIBUTE, INSTRUMENTATION_SCOPE, operationAttributes } from './semantic-conventions.js';

type Figures = Record<string, [unit: string, description: string, read: (status: EndpointStatus) => number]>;

const COUNTERS: Figures = {
  'messaging.client.consumed.messages': ['{message}', 'Messages received', ({ counts }) => counts.received],
  'mdb.messages.completed': ['{message}', 'Messages handled', ({ counts }) => counts.completed],
  'mdb.messages.redelivered': ['{message}', 'Redeliveries', ({ counts }) => counts.redelivered],
  'mdb.messages.dead': ['{message}', 'Messages dead-lettered', ({ counts }) => counts.dead],
  'mdb.messages.duplicates': ['{message}', 'Duplicates skipped', ({ counts }) => counts.duplicates],
};

const GAUGES: Figures = {
  'mdb.endpoint.running': ['', '1 while it consumes', ({ state }) => Number(state === 'running')],
  'mdb.endpoint.circuit_open': [
    '',
    '1 while its circuit is open',
    ({ circuit }) => Number(circuit === 'open'),
  ],
  'mdb.pool.max_size': ['{handler}', 'Slots', ({ pool }) => pool.maxSize],
  'mdb.pool.busy': ['{handler}', 'Slots in use', ({ pool }) => pool.busy],
  'mdb.pool.free': ['{handler}', 'Free slots', ({ pool }) => pool.free],
  'mdb.pool.waiting': ['{message}', 'Messages or batches that wait for a slot', ({ pool }) => pool.waiting],
  'mdb.pool.longest_wait': ['s', 'The wait of the first of them', ({ pool }) => pool.longestWait / 1000],
  'mdb.pool.max_wait_time': ['s', 'The wait that saturates the pool', ({ pool }) => pool.maxWaitTime / 1000],
  'mdb.pool.saturated': ['', '1 while the pool is saturated', ({ pool }) => Number(pool.saturated)],
  'mdb.pool.connections': ['{connection}', 'Connections that it consumes on', ({ pool }) => pool.connections],
  'mdb.window.held': ['{message}', 'Messages not yet acknowledged', ({ window }) => window.held],
};

/** The boundaries that the conventions advise, in seconds. */
const DURATION_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10];

/** Counts and pool figures are read when they are collected, and so cost a message nothing. */
export class Metrics {
  private readonly duration: Histogram;
  private readonly cleanUps: (() => void)[] = [];

  private constructor(
    private readonly meter: Meter,
    private readonly brokers: Brokers,
    private readonly container: MessageDrivenContainer,
  ) {
    this.duration = meter.createHistogram('messaging.process.duration', {
      unit: 's',
      description: 'Time in the handler',
      advice: { explicitBucketBoundaries: DURATION_BUCKETS },
    });
    this.observeEndpoints(COUNTERS, 'createObservableCounter');
    this.observeEndpoints(GAUGES, 'createObservableGauge');
    this.observeTransactions();
    this.countSends();
  }

  /** Undefined if no SDK is registered. */
  static ifRegistered(brokers: Brokers, container: MessageDrivenContainer): Metrics | undefined {
    const meter = metrics.getMeter(INSTRUMENTATION_SCOPE);
    return meter === createNoopMeter() ? undefined : new Metrics(meter, brokers, container);
  }

  wrap(handler: Handler, { name, broker, address }: EndpointSettings): Handler {
    return async (input, context) => {
      const attributes = operationAttributes('process', this.brokers, broker, address);
      attributes[ENDPOINT_ATTRIBUTE] = name;
      const startedAt = performance.now();
      try {
        return await handler(input, context);
      } catch (error) {
        attributes['error.type'] = describeError(error).type;
        throw error;
      } finally {
        this.duration.record((performance.now() - startedAt) / 1000, attributes);
      }
    };
  }

  stop(): void {
    for (const cleanUp of this.cleanUps.splice(0)) cleanUp();
  }

  private observeEndpoints(
    figures: Figures,
    create: 'createObservableCounter' | 'createObservableGauge',
  ): void {
    const instruments = Object.entries(figures).map(([name, [unit, description, read]]) => ({
      instrument: this.meter[create](name, { unit, description }),
      read,
    }));
    this.observe(
      instruments.map(({ instrument }) => instrument),
      (result) => {
        for (const status of this.container.endpoints()) {
          const attributes = {
            [ENDPOINT_ATTRIBUTE]: status.name,
            'messaging.destination.name': status.destination,
          };
          for (const { instrument, read } of instruments)
            result.observe(instrument, read(status), attributes);
        }
      },
    );
  }

  private observeTransactions(): void {
    const inDoubt = this.meter.createObservableGauge('mdb.transactions.in_doubt', { unit: '{transaction}' });
    const overdue = this.meter.createObservableGauge('mdb.transactions.overdue', { unit: '{transaction}' });
    const scheduled = this.meter.createObservableGauge('mdb.messages.scheduled', { unit: '{message}' });
    this.observe([inDoubt, overdue, scheduled], async (result) => {
      const status = await this.container.transactions();
      if (!status || status.error) return;
      result.observe(inDoubt, status.inDoubt);
      result.observe(overdue, status.overdue);
      result.observe(scheduled, status.scheduled);
    });
  }

  private countSends(): void {
    const sent = this.meter.createCounter('messaging.client.sent.messages', { unit: '{message}' });
    const stopListening = this.container.on('sent', ({ broker, destination, headers }) => {
      // Each requester has a destination of its own, and each name would be a time series for good.
      const address = headers[HEADER.reply] ? { ...destination, name: '(reply)' } : destination;
      sent.add(1, operationAttributes('send', this.brokers, broker, address));
    });
    this.cleanUps.push(stopListening);
  }

  private observe(instruments: Observable[], callback: BatchObservableCallback): void {
    this.meter.addBatchObservableCallback(callback, instruments);
    this.cleanUps.push(() => this.meter.removeBatchObservableCallback(callback, instruments));
  }
}
