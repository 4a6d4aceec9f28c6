import type { EntityManager } from 'typeorm';
import type { BodyFormat } from '../message/decode-body.js';

export interface SendOptions {
  /** Your own headers. Values travel as text, and undefined ones are left out. */
  headers?: Readonly<Record<string, string | number | bigint | boolean | undefined>>;
  /** The message's identity. An endpoint with a data source applies each id once. Default: a new one. */
  id?: string | number | bigint;
  /** Default: `application/json` for an object, `text/plain` for a string, `application/octet-stream` for bytes. */
  contentType?: string;
  correlationId?: string;
  /** A destination for the handler's result. */
  replyTo?: string;
  /** The JMS type. */
  type?: string;
  /** From 0 to 9. */
  priority?: number;
  /** Counted from when the message becomes available. */
  timeToLive?: number;
  /** No consumer gets the message earlier. */
  delay?: number;
  /** Where the message comes from, such as the caller's IP address. It picks the partition. */
  source?: string;
  /** A key of the `brokers` option. Default: the broker at `url`. */
  broker?: string;
  /** The message leaves only if this manager's transaction commits. */
  manager?: EntityManager;
  /** `false` lets the broker lose the message when it restarts. Default: true. */
  persistent?: boolean;
}

export interface RequestOptions<Reply = unknown> extends Omit<
  SendOptions,
  'correlationId' | 'replyTo' | 'delay' | 'manager'
> {
  /** How long to wait for the reply. Default: 30,000. */
  timeout?: number;
  /** How to decode the reply. Default: by its `content-type`. */
  body?: BodyFormat<Reply>;
}
