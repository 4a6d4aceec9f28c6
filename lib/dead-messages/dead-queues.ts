import type { Brokers } from '../broker/brokers.js';
import { errorMessage } from '../common/describe-error.js';
import { BrokerUnavailableError, ConfigurationError, SendRefusedError } from '../common/errors.js';
import type { EndpointSettings } from '../container/endpoint-settings.js';
import { formatAddress } from '../message/address.js';
import { type Visitor, Walk } from './walk.js';

/** Walks each dead queue one caller at a time, since two walks would each see a share of it. */
export class DeadQueues {
  private readonly lastInLine = new Map<string, Promise<unknown>>();
  /** Those whose last walk failed. */
  private readonly troubled = new Set<string>();

  constructor(private readonly brokers: Brokers) {}

  walk(verb: string, settings: EndpointSettings, visitor: Visitor): Promise<void> {
    const key = JSON.stringify([settings.broker, settings.deadMessageDestination]);
    const turn = (this.lastInLine.get(key) ?? Promise.resolve()).then(() => this.run(key, settings, visitor));
    this.lastInLine.set(key, turn.catch(() => {}));
    return turn.catch((cause: unknown) => {
      const Kind =
        [ConfigurationError, SendRefusedError].find((kind) => cause instanceof kind) ??
        BrokerUnavailableError;
      const queue = formatAddress(settings.deadMessageDestination);
      const what = `Can't ${verb} the dead messages of endpoint "${settings.name}" in "${queue}"`;
      throw new Kind(`${what}: ${errorMessage(cause).replace(/\.?$/, '.')}`, { cause });
    });
  }

  private async run(key: string, settings: EndpointSettings, visitor: Visitor): Promise<void> {
    if (visitor.satisfied()) return;
    const { name, broker: brokerName, deadMessageDestination: destination } = settings;
    const broker = this.brokers.get(brokerName);
    if (!broker.traits || !this.brokers.isUp(brokerName))
      throw new BrokerUnavailableError(`broker "${brokerName}" is not connected. Try again when it is`);
    if (!broker.traits.canRequeue(destination))
      throw new ConfigurationError('it is not a queue. Set deadMessageDestination to one');
    const markFirst = this.troubled.has(key);
    this.troubled.add(key);
    await new Walk(broker, { broker: brokerName, destination }, name, visitor).run(markFirst);
    this.troubled.delete(key);
  }
}
