import { suggestName } from '../../common/suggest-name.js';
import type { EndpointSettings } from '../../container/endpoint-settings.js';
import { formatAddress } from '../../message/address.js';
import { DEFAULT_BROKER } from '../../message/message.js';
import type { OptionLayer } from './endpoint-schema.js';
import type { ModuleSettings } from './module-schema.js';

interface Resolved {
  readonly settings: EndpointSettings;
  /** What the endpoint itself was given. A default that doesn't fit it is simply not applied. */
  readonly own: OptionLayer;
  readonly broadcast: boolean | undefined;
  readonly partitioned: boolean;
  readonly module: ModuleSettings;
}

/** The first reason why these options can't work together, with its fix. */
export function contradictionIn({
  settings,
  own,
  broadcast,
  partitioned,
  module,
}: Resolved): string | undefined {
  const { address, deadMessageDestination: dead, broker, batch, prefetch } = settings;
  const destination = formatAddress(address);
  const brokers = [DEFAULT_BROKER, ...Object.keys(module.brokers)];
  const onTopic = address.kind === 'topic' || address.kind === 'subscription';
  const sharesCommits = (own.messagesPerTransaction ?? 1) > 1;

  if (!brokers.includes(broker))
    return `names the unknown broker "${broker}". ${suggestName(broker, brokers)}`;
  if (address.kind === 'topic' && !broadcast) {
    return (
      `consumes the topic "${destination}". Set "subscription" to a name, so that one instance handles each ` +
      'message, or set "broadcast: true", so that every running instance does.'
    );
  }
  if (own.subscription && own.broadcast) return 'has both "subscription" and "broadcast". Keep one.';
  if (!onTopic && (own.subscription ?? own.broadcast)) {
    return `has "${own.subscription ? 'subscription' : 'broadcast'}", but "${destination}" is no topic. Write "/topic/<name>", or remove the option.`;
  }
  if (formatAddress(dead) === destination || `/amq/queue/${dead.name}` === destination) {
    return `has its own destination "${destination}" as "deadMessageDestination", so a dead message would loop. Name another queue.`;
  }
  if (dead.kind === 'topic') {
    return `has the topic "${formatAddress(dead)}" as "deadMessageDestination", which would drop dead messages. Name a queue.`;
  }
  if (partitioned && !settings.partition && settings.enabled) {
    return `consumes "${destination}", which is partitioned, but this process has no partition. Set the module's "partition".`;
  }
  if (own.transactional && module.dataSource === undefined) {
    return 'is "transactional", but there is no database. Give MessageDrivenModule a "dataSource".';
  }
  if (sharesCommits && batch)
    return 'has both "batch" and "messagesPerTransaction". A batch is one transaction: remove the latter.';
  if (sharesCommits && own.transactional === false) {
    return 'has "messagesPerTransaction" with "transactional: false", so there is no commit to share. Remove one.';
  }
  if (batch && prefetch !== undefined && prefetch < batch.completionSize) {
    return `has a "prefetch" of ${prefetch}, which can never fill a "completionSize" of ${batch.completionSize}. Remove "prefetch".`;
  }
  return undefined;
}
