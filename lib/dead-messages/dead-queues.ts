import type { Broker } from '../broker/broker.js';
import type { Brokers } from '../broker/brokers.js';
import { errorMessage } from '../common/describe-error.js';
import { BrokerUnavailableError, ConfigurationError, SendRefusedError } from '../common/errors.js';
import type { EndpointSettings } from '../container/endpoint-settings.js';
import { formatAddress } from '../message/address.js';
import type { CopyTarget } from '../message/copies.js';
import { browseInto } from './browse.js';
import { EndMarkers } from './end-markers.js';
import type { Page } from './page.js';
import { type Visitor, Walk } from './walk.js';

type Operation = (broker: Broker, queue: CopyTarget) => Promise<void>;

/** Opens each dead queue to one caller at a time, since two walks would each see a share of it. */
export class DeadQueues {
  private readonly lastInLine = new Map<string, Promise<void>>();

  constructor(private readonly brokers: Brokers) {}

  fill(page: Page, settings: EndpointSettings): Promise<void> {
    return this.inTurn('list', settings, async (broker, queue) => {
      if (broker.traits?.canBrowse && (await browseInto(page, broker, queue, settings.name))) return;
      page.clear();
      const visitor: Visitor = { satisfied: () => page.full, visit: (message) => page.add(message) };
      await new Walk(broker, queue, settings.name, visitor).run();
    });
  }

  walk(verb: string, settings: EndpointSettings, visitor: Visitor): Promise<void> {
    return this.inTurn(verb, settings, async (broker, queue) => {
      if (!visitor.satisfied()) await new Walk(broker, queue, settings.name, visitor).run();
    });
  }

  private inTurn(verb: string, settings: EndpointSettings, operation: Operation): Promise<void> {
    const queue = { broker: settings.broker, destination: settings.deadMessageDestination };
    const key = JSON.stringify(queue);
    const turn = (this.lastInLine.get(key) ?? Promise.resolve())
      // A queue that takes no sends would fail each walk, and each would spend a delivery.
      .catch(() => new EndMarkers(this.brokerOf(queue), queue, 'probe').post())
      .then(() => operation(this.brokerOf(queue), queue));
    this.lastInLine.set(key, turn);
    return turn.catch((cause: unknown) => {
      const Kind =
        [ConfigurationError, SendRefusedError].find((kind) => cause instanceof kind) ??
        BrokerUnavailableError;
      const what = `the dead messages of endpoint "${settings.name}" in "${formatAddress(queue.destination)}"`;
      throw new Kind(`Can't ${verb} ${what}: ${errorMessage(cause).replace(/\.?$/, '.')}`, { cause });
    });
  }

  private brokerOf({ broker: name, destination }: CopyTarget): Broker {
    const broker = this.brokers.get(name);
    if (!broker.traits || !this.brokers.isUp(name))
      throw new BrokerUnavailableError(`broker "${name}" is not connected. Try again when it is`);
    if (!broker.traits.canRequeue(destination))
      throw new ConfigurationError('it is not a queue. Set deadMessageDestination to one');
    return broker;
  }
}
