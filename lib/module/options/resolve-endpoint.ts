import { ConfigurationError } from '../../common/errors.js';
import type { BatchSettings, EndpointSettings } from '../../container/endpoint-settings.js';
import type { Address } from '../../message/address.js';
import { DEFAULT_BROKER } from '../../message/message.js';
import type { Partitions } from '../../producer/partitions.js';
import type { FindProvider } from '../find-provider.js';
import { resolveStrategy } from './aggregation-strategy.js';
import { contradictionIn } from './contradictions.js';
import { BATCH_DEFAULTS, decoratorSchema, ENDPOINT_DEFAULTS, type OptionLayer } from './endpoint-schema.js';
import type { ModuleSettings } from './module-schema.js';
import { validate } from './validate.js';

interface EndpointDeclaration {
  /** Where it is declared, such as `OrderBean.onCancel`. It is the name unless the options give one. */
  readonly origin: string;
  readonly options: unknown;
  readonly findProvider: FindProvider;
}

export type ResolvedEndpoint = EndpointSettings & Pick<OptionLayer, 'globalEnhancers'>;

/** Merges `defaults`, the decorator's options and `endpoints`, in rising order of say. */
export function resolveEndpoint(
  { origin, options, findProvider }: EndpointDeclaration,
  module: ModuleSettings,
  partitions: Partitions,
): ResolvedEndpoint {
  const declared = validate(`Endpoint "${origin}"`, decoratorSchema, options);
  const name = declared.name ?? origin;
  const own = merge(declared, Object.hasOwn(module.endpoints, name) ? module.endpoints[name] : undefined);
  const { destination, subscription, broadcast, deadMessageDestination, batch, circuitBreaker, ...plain } =
    merge(module.defaults, own);
  const fault = (message: string): Error => new ConfigurationError(`Endpoint "${name}" ${message}`);
  if (!destination)
    throw fault(`has no destination. Set it in the decorator, or in "endpoints" under "${name}".`);

  const shared = destination.kind === 'topic' && subscription !== undefined && !(broadcast && own.broadcast);
  const source: Address = shared
    ? { kind: 'subscription', name: destination.name, subscription }
    : destination;
  const dead = deadMessageDestination ?? defaultDeadDestination(source);
  const partition = partitions.covers(destination) ? partitions.own : undefined;
  const localize = (address: Address): Address =>
    partition ? partitions.addressIn(partition, address) : address;
  const transactional = module.dataSource !== undefined && plain.transactional !== false;

  const settings: ResolvedEndpoint = {
    ...ENDPOINT_DEFAULTS,
    broker: DEFAULT_BROKER,
    ...plain,
    name,
    address: localize(source),
    partition,
    deadMessageDestination:
      deadMessageDestination || source.kind === 'subscription'
        ? localize(dead)
        : defaultDeadDestination(localize(source)),
    transactional,
    ...((batch || !transactional) && { messagesPerTransaction: 1 }),
    batch: batch && batchSettings(batch, (strategy) => resolveStrategy(strategy, findProvider, fault)),
    circuitBreaker: circuitBreaker || undefined,
  };
  const contradiction = contradictionIn({
    settings,
    own,
    broadcast,
    module,
    partitioned: partitions.covers(destination),
  });
  if (contradiction) throw fault(contradiction);
  return settings;
}

/** An option that is undefined, such as an unset variable, overrides nothing. */
function merge(lower: OptionLayer, higher: OptionLayer = {}): OptionLayer {
  const batch = (lower.batch ?? higher.batch) && { ...defined(lower.batch), ...defined(higher.batch) };
  return { ...defined(lower), ...defined(higher), batch };
}

function defined<Layer extends object>(layer: Layer | undefined): Partial<Layer> {
  return Object.fromEntries(
    Object.entries(layer ?? {}).filter(([, value]) => value !== undefined),
  ) as Partial<Layer>;
}

function defaultDeadDestination(source: Address): Address {
  const name = source.kind === 'subscription' ? source.subscription : source.name;
  const plain =
    source.kind === 'native'
      ? name.replace(/^\/(amq\/queue\/)?/, '').replace(/[^\p{L}\p{N}_.-]+/gu, '.')
      : name;
  return { kind: 'queue', name: `DLQ.${plain}` };
}

function batchSettings(
  { aggregationStrategy, ...given }: NonNullable<OptionLayer['batch']>,
  resolve: (strategy: unknown) => BatchSettings['aggregationStrategy'],
): BatchSettings {
  return {
    completionSize: BATCH_DEFAULTS.completionSize,
    completionTimeout: given.completionInterval ? undefined : BATCH_DEFAULTS.completionTimeout,
    ...given,
    aggregationStrategy: aggregationStrategy === undefined ? undefined : resolve(aggregationStrategy),
  };
}
