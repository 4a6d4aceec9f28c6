import type { BlockList } from 'node:net';
import { type Address, formatAddress } from '../message/address.js';
import type { MessageHeaders } from '../message/message.js';
import { parseAddress } from '../message/parse-address.js';
import { parseIpAddress } from './address-ranges.js';

export interface Route {
  readonly partition: string;
  readonly from?: BlockList;
  readonly when?: (body: unknown, headers: MessageHeaders, source: string | undefined) => unknown;
}

export interface PartitioningSettings {
  readonly routes: readonly Route[];
  readonly default: string;
  readonly destinations: readonly Address[];
  readonly queueName?: (destination: string, partition: string) => string | undefined;
}

/** Which destinations exist once for each partition, and which partition a message belongs to. */
export class Partitions {
  private readonly partitioned: ReadonlySet<string>;

  constructor(
    private readonly settings: PartitioningSettings | undefined,
    /** The one that this process consumes. */
    readonly own: string | undefined,
  ) {
    this.partitioned = new Set(settings?.destinations.map(formatAddress));
  }

  covers(address: Address): boolean {
    return this.partitioned.size > 0 && this.partitioned.has(formatAddress(address));
  }

  addressIn<Kind extends Address>(partition: string, address: Kind): Kind {
    const name = this.settings?.queueName?.(address.name, partition) ?? `${address.name}.${partition}`;
    const named = parseAddress(name);
    return address.kind === 'queue' || address.kind === 'native'
      ? (named as Kind)
      : { ...address, name: named.name };
  }

  /** Undefined if the destination is not partitioned. */
  route(
    address: Address,
    body: unknown,
    headers: MessageHeaders,
    source: string | undefined,
    inHandler: boolean,
  ): string | undefined {
    if (!this.settings || !this.covers(address)) return undefined;
    if (inHandler && this.own !== undefined) return this.own;

    const { routes } = this.settings;
    const ip = typeof source === 'string' ? parseIpAddress(source) : undefined;
    if (source !== undefined && !ip && routes.length > 0 && routes.every(({ when }) => !when)) {
      throw new RangeError(
        `the source ${JSON.stringify(source)} is not an IP address. Pass one, such as request.ip`,
      );
    }
    const matches = ({ from, when }: Route): boolean =>
      (!from || (ip !== undefined && from.check(ip.address, ip.family))) &&
      (!when || Boolean(when(body, headers, source)));
    return (
      routes.find(matches)?.partition ??
      (source === undefined ? this.own : undefined) ??
      this.settings.default
    );
  }
}
