import type { BrokerSettings } from '../broker/broker-settings.js';
import type { Broker } from '../broker/broker.js';
import { MemoryBroker } from '../broker/memory/memory-broker.js';
import { StompBroker } from '../broker/stomp/stomp-broker.js';

/** Connects to nothing yet. Throws `ConfigurationError` for a URL that can't be used. */
export function createBroker(settings: BrokerSettings): Broker {
  return MemoryBroker.serves(settings.url) ? new MemoryBroker(settings) : new StompBroker(settings);
}
