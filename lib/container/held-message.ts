import { randomUUID } from 'node:crypto';
import type { Delivery } from '../broker/broker.js';
import { decodeBody } from '../message/decode-body.js';
import { HEADER } from '../message/header-names.js';
import { identityOf, travellingId } from '../message/identity.js';
import type { LoggedMessage } from '../transaction/delivery-log.js';
import type { EndpointSettings } from './endpoint-settings.js';
import { Condemned, type Verdict } from './failure/verdict.js';
import { keyText } from './key-text.js';
import type { Window } from './window.js';

const TAKEN = Symbol('taken');
/** A decoded body can be many times its size, so a larger one is not kept while the message waits. */
const LARGEST_KEPT_BODY = 16 * 1024;

/** A delivery, and what the endpoint has learnt of it, from its arrival until its acknowledgement. */
export class HeldMessage implements LoggedMessage {
  attempts = 0;
  /** How many processes died while they ran it. */
  crashes = 0;
  /** The log has a history for it, to drop at the end. */
  remembered = false;
  /** It is a copy that this endpoint made for a redelivery. */
  readonly parked: boolean;
  orderKey: string | undefined;
  private body: unknown = TAKEN;
  private usersId: string | undefined;
  private generatedId: string | undefined;
  private knownIdentity: string | undefined;

  constructor(
    readonly delivery: Delivery,
    readonly source: string,
    readonly window: Window,
    private readonly settings: EndpointSettings,
    readonly arrivedAt: number,
  ) {
    const { headers } = delivery;
    this.parked = headers[HEADER.failures] !== undefined && headers[HEADER.endpoint] === settings.name;
    if (this.parked) this.attempts = Math.max(Math.trunc(Number(headers[HEADER.failures])) || 0, 0);
    window.enter(delivery.body.length);
  }

  /** The id that handlers see. */
  get id(): string {
    return this.usersId ?? this.copyId;
  }

  /** The `mdb_id` of its copies. */
  get copyId(): string {
    return travellingId(this.delivery) ?? (this.generatedId ??= randomUUID());
  }

  get identity(): string {
    return (this.knownIdentity ??= identityOf(this.delivery, this.usersId));
  }

  get anonymous(): boolean {
    return this.usersId === undefined && travellingId(this.delivery) === undefined;
  }

  get redelivered(): boolean {
    return this.delivery.redelivered;
  }

  /**
   * Finds the keys, or returns a verdict. Where nothing needs the body yet, it is left to the attempt to
   * decode: if that kills the process, the attempt's start is on record.
   */
  read(): Verdict | undefined {
    const { messageId, orderKey, batch } = this.settings;
    const { headers, body: raw } = this.delivery;
    try {
      const body = (messageId ?? orderKey ?? batch) && this.peekBody();
      this.orderKey = keyText('orderKey', orderKey ? orderKey(body, headers) : headers['JMSXGroupID']);
      this.usersId = messageId && keyText('messageId', messageId(body, headers));
      if (messageId && this.usersId === undefined) throw new TypeError('messageId returned nothing');
      if (!batch && raw.length > LARGEST_KEPT_BODY) this.body = TAKEN;
      return undefined;
    } catch (error) {
      this.attempts++;
      return error instanceof Condemned ? error : { reason: 'unidentifiable', error };
    }
  }

  peekBody(): unknown {
    const { body: format, feedsAddress } = this.settings;
    try {
      if (this.body === TAKEN) this.body = feedsAddress ? undefined : decodeBody(this.delivery, format);
    } catch (error) {
      throw new Condemned('undecodable', error);
    }
    return this.body;
  }

  /** A handler may change its body, so the next attempt decodes it anew. */
  takeBody(): unknown {
    const body = this.peekBody();
    this.body = TAKEN;
    return body;
  }

  ack(): void {
    this.delivery.ack();
    this.window.leave(this.delivery.body.length);
  }
}
