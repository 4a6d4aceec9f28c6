import { z } from 'zod';
import { formatAddress } from '../../message/address.js';
import { parseRanges } from '../../producer/address-ranges.js';
import { type PartitioningSettings, Partitions, type Route } from '../../producer/partitions.js';
import { callback, destination, namePart, options, parsed, text } from './value-schemas.js';

const ranges = z.preprocess(
  (value) => (typeof value === 'string' ? value.split(',') : value),
  z.array(text, 'must be a list of address ranges').min(1, 'is empty. List a range, such as "10.20.0.0/16"'),
);

const route = options({
  partition: namePart,
  from: parsed(ranges, parseRanges).optional(),
  when: callback<Route['when']>().optional(),
}).refine(({ from, when }) => from ?? when, 'matches nothing. Give it "from" or "when"');

export const partitioningSchema: z.ZodType<PartitioningSettings> = parsed(
  options({
    routes: z.array(route, 'must be a list of routes'),
    default: namePart,
    destinations: z
      .array(destination, 'must be a list of destinations')
      .min(1, 'is empty. List the queues to partition'),
    queueName: callback<PartitioningSettings['queueName']>().optional(),
  }),
  checkApart,
);

export function partitionsOf(settings: PartitioningSettings): string[] {
  return [...new Set([settings.default, ...settings.routes.map(({ partition }) => partition)])];
}

/** Partitions that shared a queue would handle each other's messages. */
function checkApart(settings: PartitioningSettings): PartitioningSettings {
  const partitions = new Partitions(settings, undefined);
  const owners = new Map<string, string>();
  for (const partition of partitionsOf(settings)) {
    for (const address of settings.destinations) {
      const queue = formatAddress(partitions.addressIn(partition, address));
      const owner = owners.get(queue) ?? partition;
      if (owner !== partition) {
        throw new RangeError(
          `"${owner}" and "${partition}" would share "${queue}". Have queueName tell them apart`,
        );
      }
      owners.set(queue, partition);
    }
  }
  return settings;
}
