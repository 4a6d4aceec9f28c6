import { randomUUID } from 'node:crypto';
import type { Clock } from '../common/clock.js';
import { suggestName } from '../common/suggest-name.js';
import { pathOf } from '../message/address.js';
import { encodeBody } from '../message/encode-body.js';
import { HEADER } from '../message/header-names.js';
import { DEFAULT_BROKER, type IncomingMessage, type OutgoingMessage } from '../message/message.js';
import { parseAddress } from '../message/parse-address.js';
import { headerValue, usersHeaders } from './headers.js';
import { numberOption } from './number-option.js';
import type { Partitions } from './partitions.js';
import type { SendOptions } from './send-options.js';

export interface Origin {
  readonly clock: Clock;
  readonly partitions: Partitions;
  /** The message whose handler sends this one. */
  readonly handling: IncomingMessage | undefined;
}

const KNOWN_OPTIONS: Record<keyof SendOptions, true> = {
  headers: true,
  id: true,
  contentType: true,
  correlationId: true,
  replyTo: true,
  type: true,
  priority: true,
  timeToLive: true,
  delay: true,
  source: true,
  broker: true,
  manager: true,
  persistent: true,
};

/** Builds the message that a call of `send` describes. Throws if the call makes no sense. */
export function compose(
  destination: string,
  value: unknown,
  options: SendOptions,
  origin: Origin,
): OutgoingMessage {
  checkOptionNames(options);
  const address = parseAddress(destination);
  const headers = usersHeaders(options.headers, origin.handling);
  const { body, form, contentType } = encodeBody(value, options.contentType ?? headers['content-type']);
  headers['content-type'] = contentType;
  addOptionHeaders(headers, options);

  const partition = origin.partitions.route(
    address,
    value,
    headers,
    options.source,
    origin.handling !== undefined,
  );
  if (partition !== undefined) headers[HEADER.partition] = partition;

  const delay = Math.ceil(numberOption('delay', options.delay) ?? 0);
  const timeToLive = numberOption('timeToLive', options.timeToLive);
  return {
    broker: options.broker ?? DEFAULT_BROKER,
    destination: partition === undefined ? address : origin.partitions.addressIn(partition, address),
    headers,
    body,
    form,
    persistent: options.persistent !== false,
    // As in JMS, a time to live of 0 means for ever.
    expiresAt: timeToLive ? origin.clock.now() + delay + Math.ceil(timeToLive) : undefined,
    notBefore: delay > 0 ? origin.clock.now() + delay + origin.clock.lag : undefined,
  };
}

function addOptionHeaders(headers: Record<string, string>, options: SendOptions): void {
  const { id, correlationId, type, priority } = options;
  const replyTo = options.replyTo ?? headers['reply-to'];
  headers[HEADER.id] = id === undefined ? randomUUID() : chosenId(id);
  if (id !== undefined) headers[HEADER.idChosen] = 'true';
  if (correlationId !== undefined) headers['correlation-id'] = headerValue('correlationId', correlationId);
  if (type !== undefined) headers['type'] = headerValue('type', type);
  if (replyTo !== undefined) headers['reply-to'] = pathOf(parseAddress(replyTo));
  const level = numberOption('priority', priority ?? headers['priority']);
  if (level !== undefined) headers['priority'] = String(Math.round(level));
}

function chosenId(id: unknown): string {
  // Some brokers trim a header, and the id must be the same on all.
  const text = headerValue('id', id).trim();
  if (text === '') throw new RangeError('the id is empty. Give one, or leave the option out');
  return text;
}

/** A misspelt `delay` or `id` would silently weaken what the caller asked for. */
function checkOptionNames(options: SendOptions): void {
  for (const name in options) {
    if (Object.hasOwn(KNOWN_OPTIONS, name)) continue;
    throw new TypeError(`there is no option "${name}". ${suggestName(name, Object.keys(KNOWN_OPTIONS))}`);
  }
}
