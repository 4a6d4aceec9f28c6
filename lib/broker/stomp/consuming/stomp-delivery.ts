import type { BodyForm } from '../../../message/message.js';
import type { Delivery } from '../../broker.js';
import type { Dialect } from '../dialects/dialect.js';
import type { Frame, FrameHeaders } from '../wire/frame.js';

export interface DeliveryOwner {
  readonly dialect: Dialect;
  /** Whether the broker keeps a message that it is handed back. */
  readonly durable: boolean;
  finish(command: 'ACK' | 'NACK', headers: FrameHeaders, size: number): void;
}

/** What few handlers need is worked out only when it is asked for. */
export class StompDelivery implements Delivery {
  readonly headers: FrameHeaders;
  readonly body: Buffer;
  readonly form: BodyForm;
  readonly opaque: boolean;
  readonly size: number;
  /** Taken now, since a handler can reach the headers. Gone once it is used. */
  private acknowledgement: FrameHeaders | undefined;

  constructor(
    frame: Frame,
    private readonly owner: DeliveryOwner,
  ) {
    const { headers } = frame;
    ({ body: this.body, form: this.form, opaque: this.opaque } = owner.dialect.read(frame));
    this.headers = headers;
    this.size = frame.size;
    this.acknowledgement =
      headers['ack'] === undefined
        ? { 'message-id': headers['message-id'], subscription: headers['subscription'] }
        : { id: headers['ack'] };
  }

  get brokerId(): string | undefined {
    return this.owner.dialect.brokerId(this.headers);
  }

  get redelivered(): boolean {
    return this.headers['redelivered'] === 'true';
  }

  get expiresAt(): number | undefined {
    return Number(this.headers['expires']) || undefined;
  }

  get irreplaceable(): boolean {
    return this.opaque && this.owner.durable && this.owner.dialect.isForeign(this.headers);
  }

  get wornByReturns(): boolean {
    return this.owner.dialect.isWornByReturns(this.headers);
  }

  portableHeaders(): Record<string, string> {
    const headers = Object.entries(this.headers as Record<string, string>);
    return Object.fromEntries(headers.filter(([name]) => !this.owner.dialect.ownsHeader(name)));
  }

  ack(): void {
    this.finish('ACK');
  }

  abandon(): boolean {
    const kept = this.owner.durable && this.owner.dialect.canAbandon(this.headers);
    if (kept) this.finish('NACK');
    return kept;
  }

  private finish(command: 'ACK' | 'NACK'): void {
    const { acknowledgement } = this;
    this.acknowledgement = undefined;
    if (acknowledgement) this.owner.finish(command, acknowledgement, this.size);
  }
}
