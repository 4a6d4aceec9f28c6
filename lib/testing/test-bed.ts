import type { BrokerSettings } from '../broker/broker-settings.js';
import type { Broker } from '../broker/broker.js';
import { MemoryBroker } from '../broker/memory/memory-broker.js';
import type { OutgoingMessage } from '../message/message.js';
import { createBroker } from '../module/create-broker.js';
import type { RuntimeOverrides } from '../module/parts.js';
import { unpackDelay } from './delays.js';
import { VirtualClock } from './virtual-clock.js';

/** What the application runs on in a test: memory brokers that record, and a clock that stands still. */
export class TestBed implements RuntimeOverrides {
  readonly clock = new VirtualClock();
  /** A redelivery that waited in the database would go by the database's clock. */
  readonly parking = false;
  /** What the application has handed to a broker. */
  readonly recorded: OutgoingMessage[] = [];
  /** Grows with each message, whoever sent it. */
  traffic = 0;
  private readonly brokers: MemoryBroker[] = [];
  private readonly fromOutside = new WeakSet<OutgoingMessage>();

  /** Whether a consumer is about to get a message. */
  get busy(): boolean {
    return this.brokers.some(({ server }) => server.busy);
  }

  createBroker(settings: BrokerSettings): Broker {
    // Never started. It is made so that a test refuses the settings that production would.
    createBroker(settings);
    const broker = new WatchedBroker({ ...settings, url: 'memory://' }, this.clock, (message) => {
      this.traffic++;
      if (!this.fromOutside.has(message)) this.recorded.push(message);
    });
    this.brokers.push(broker);
    return broker;
  }

  /** Keeps the test's own message out of the record. */
  disown(message: OutgoingMessage): void {
    this.fromOutside.add(message);
  }
}

class WatchedBroker extends MemoryBroker {
  constructor(
    settings: BrokerSettings,
    clock: VirtualClock,
    private readonly onSent: (message: OutgoingMessage) => void,
  ) {
    super(settings, clock);
  }

  override async send(packed: OutgoingMessage): Promise<void> {
    const message = unpackDelay(packed);
    await super.send(message);
    this.onSent(message);
  }
}
