import { formatAddress } from '../../message/address.js';
import { HEADER } from '../../message/header-names.js';
import type { OutgoingMessage } from '../../message/message.js';
import { readBytes, readId, type Row } from '../sql/dialect.js';

/** A payload takes as many rows as it needs, so that no statement outgrows a server's packet limit. */
export const PART_BYTES = 1024 * 1024;

const NEWLINE = 0x0a;

/** The rows of one message in the outbox. */
export interface Place {
  readonly transactionId: string;
  readonly ordinal: number;
  /** The bytes of its payload. */
  readonly size: number;
}

/** What can be told of a message without reading its payload. */
interface Summary {
  readonly id: string;
  readonly broker: string;
  readonly destination: string;
  readonly source?: string;
}

export interface Entry extends Place {
  readonly summary: Summary;
  /** By the database's clock. */
  readonly readyAt: number;
  readonly error: string | undefined;
}

export interface StoredMessage extends Place {
  readonly message: OutgoingMessage;
}

export const ENTRY_COLUMNS = 'transaction_id, ordinal, size, summary, ready_at, error';

export function readEntry(row: Row): Entry {
  return {
    transactionId: readId(row.transaction_id),
    ordinal: Number(row.ordinal),
    size: Number(row.size),
    summary: JSON.parse(readBytes(row.summary).toString()) as Summary,
    readyAt: Number(row.ready_at),
    error: row.error ? readBytes(row.error).toString() : undefined,
  };
}

export function ordinalsOf({ ordinal, size }: Place): number[] {
  return Array.from({ length: Math.ceil(size / PART_BYTES) }, (_, part) => ordinal + part);
}

export function encodeSummary(message: OutgoingMessage, source: string | undefined): Buffer {
  const { headers, broker, destination } = message;
  const summary: Summary = {
    id: headers[HEADER.id] ?? '',
    broker,
    destination: formatAddress(destination),
    source,
  };
  return Buffer.from(JSON.stringify(summary));
}

/** A stored format: one line of JSON, and then the body as it is. */
export function encodePayload({ body, notBefore, ...envelope }: OutgoingMessage): Buffer {
  return Buffer.concat([Buffer.from(`${JSON.stringify(envelope)}\n`), body]);
}

export function decodePayload(payload: Buffer): OutgoingMessage {
  const end = payload.indexOf(NEWLINE);
  const envelope = JSON.parse(payload.toString('utf8', 0, end)) as Omit<OutgoingMessage, 'body'>;
  return { ...envelope, body: payload.subarray(end + 1) };
}
