import type { OutgoingMessage } from '../../message/message.js';
import type { Dialect, Execute } from '../sql/dialect.js';
import { encodePayload, encodeSummary, PART_BYTES, type StoredMessage } from './stored-message.js';

const ROWS = 500;
const COLUMNS = 'transaction_id,ordinal,scope,ready_at,held_until,size,summary,payload';

/** Both the moment of writing and the moment of reading are rounded to a millisecond. */
const ROUNDING = 2;
const LONGEST_WAIT = 2 ** 52;

/** Writes the messages of one transaction to the outbox. */
export class OutboxWriter {
  private nextOrdinal = 0;

  /** For `grace` milliseconds, periodic recovery leaves a message to the process that wrote it. */
  constructor(
    private readonly dialect: Dialect,
    private readonly scope: string,
    private readonly grace: number,
    readonly transactionId: string,
  ) {}

  /** Only the messages that it stored as scheduled come back with a `notBefore`. */
  async write(
    execute: Execute,
    messages: readonly OutgoingMessage[],
    source?: string,
  ): Promise<StoredMessage[]> {
    const { dialect, transactionId } = this;
    const stored: StoredMessage[] = [];
    let rows: string[] = [];
    let parameters: Buffer[] = [];
    let bytes = 0;
    const parameter = (value: Buffer): string => {
      bytes += value.length;
      return dialect.parameter(parameters.push(value));
    };
    const flush = async (): Promise<void> => {
      await execute(
        `INSERT INTO ${dialect.table('mdb_outbox')} (${COLUMNS}) VALUES ${rows.join(',')}`,
        parameters,
      );
      [rows, parameters, bytes] = [[], [], 0];
    };

    for (const message of messages.map(withoutPastDelay)) {
      const payload = encodePayload(message);
      let ordinal = this.nextOrdinal;
      this.nextOrdinal += Math.ceil(payload.length / PART_BYTES);
      stored.push({ transactionId, ordinal, size: payload.length, message });
      for (let offset = 0; offset < payload.length; offset += PART_BYTES) {
        const part = payload.subarray(offset, offset + PART_BYTES);
        if (rows.length === ROWS || (bytes + part.length > PART_BYTES && rows.length > 0)) await flush();
        const head =
          offset === 0
            ? `${this.schedule(message)},${payload.length},${parameter(encodeSummary(message, source))}`
            : 'NULL,NULL,NULL,NULL,NULL';
        rows.push(`(${dialect.id(transactionId)},${ordinal++},${head},${parameter(part)})`);
      }
    }
    await flush();
    return stored;
  }

  /** A wait is stored as a time on the database's clock, so that no instance's own clock can shorten it. */
  private schedule({ notBefore }: OutgoingMessage): string {
    const { now } = this.dialect;
    const scope = this.dialect.id(this.scope);
    if (notBefore === undefined) return `${scope},${now},${now}+${this.grace}`;
    const wait = Math.min(Math.max(Math.ceil(notBefore - Date.now()), 0), LONGEST_WAIT);
    return `${scope},${now}+${wait + ROUNDING},0`;
  }
}

function withoutPastDelay(message: OutgoingMessage): OutgoingMessage {
  if (message.notBefore === undefined || message.notBefore > Date.now()) return message;
  const { notBefore, ...due } = message;
  return due;
}
