import { BlockList, isIP } from 'node:net';

export interface IpAddress {
  readonly address: string;
  readonly family: 'ipv4' | 'ipv6';
}

const WITH_PORT = /^(?:\[(.+)\](?::\d+)?|([\d.]+):\d+)$/;
const RANGE = /^([^/]+?)(?:\s*\/\s*(\d{1,3}))?$/;

/** Reads an address as servers report it: maybe in brackets, with a port or with a zone. */
export function parseIpAddress(text: string): IpAddress | undefined {
  const trimmed = text.trim();
  const [, bracketed, dotted] = WITH_PORT.exec(trimmed) ?? [];
  const address = bracketed ?? dotted ?? trimmed;
  const version = isIP(address);
  return version
    ? { address: address.replace(/%.*/, ''), family: version === 4 ? 'ipv4' : 'ipv6' }
    : undefined;
}

/** An IPv4-mapped address matches its IPv4 range. */
export function parseRanges(ranges: readonly string[]): BlockList {
  const list = new BlockList();
  for (const range of ranges) {
    const [, text = '', prefix] = RANGE.exec(range.trim()) ?? [];
    const network = parseIpAddress(text);
    const bits = network?.family === 'ipv4' ? 32 : 128;
    if (!network || Number(prefix) > bits) {
      throw new RangeError(`"${range}" is not an address range. Write it like "10.20.0.0/16" or "fd00::/8"`);
    }
    list.addSubnet(network.address, Number(prefix ?? bits), network.family);
  }
  return list;
}
