import { formatAddress } from '../message/address.js';
import type { DeadReason } from '../message/copies.js';
import { decodeBody } from '../message/decode-body.js';
import { HEADER } from '../message/header-names.js';
import type { MessageHeaders, OutgoingMessage } from '../message/message.js';
import { parseAddress } from '../message/parse-address.js';
import type { Partitions } from '../producer/partitions.js';

/** A message as the broker got it. */
export interface MessageRecord<Body = unknown> {
  readonly broker: string;
  /** With its partition, if it has one. */
  readonly destination: string;
  readonly headers: MessageHeaders;
  /** Decoded by its `content-type`. It is the bytes if that fails. */
  readonly body: Body;
  readonly raw: Buffer;
}

export interface DeadMessageRecord<Body = unknown> extends MessageRecord<Body> {
  readonly endpoint: string;
  readonly reason: DeadReason;
  /** The error's message. */
  readonly error: string;
  readonly attempts: number;
}

export function isDead({ headers }: OutgoingMessage): boolean {
  return HEADER.failedAt in headers && !(HEADER.reply in headers);
}

/** A partitioned destination's plain name stands for each of its partitions. */
export function isBoundFor(message: OutgoingMessage, destination: string, partitions: Partitions): boolean {
  const address = parseAddress(destination);
  const partition = message.headers[HEADER.partition];
  const inPartition =
    partition && partitions.covers(address) ? [partitions.addressIn(partition, address)] : [];
  return [address, ...inPartition].map(formatAddress).includes(formatAddress(message.destination));
}

export function recordOf<Body>(message: OutgoingMessage): MessageRecord<Body> {
  const { broker, destination, headers, body: raw } = message;
  return { broker, destination: formatAddress(destination), headers, body: bodyOf(message) as Body, raw };
}

export function deadRecordOf<Body>(message: OutgoingMessage): DeadMessageRecord<Body> {
  const { headers } = message;
  return {
    ...recordOf<Body>(message),
    endpoint: `${headers[HEADER.endpoint]}`,
    reason: headers[HEADER.reason] as DeadReason,
    error: `${headers[HEADER.error]}`,
    attempts: Number(headers[HEADER.attempts]),
  };
}

function bodyOf(message: OutgoingMessage): unknown {
  try {
    return decodeBody(message);
  } catch {
    return message.body;
  }
}
