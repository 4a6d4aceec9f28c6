import type { EndpointSettings } from '../container/endpoint-settings.js';
import { keyText } from '../container/key-text.js';
import type { DeadReason } from '../message/copies.js';
import { decodeBody } from '../message/decode-body.js';
import { HEADER } from '../message/header-names.js';
import { travellingId } from '../message/identity.js';
import type { IncomingMessage, MessageHeaders } from '../message/message.js';

export interface DeadMessage {
  /** The id that its handler and the `dead` event saw. */
  readonly id: string;
  readonly reason: DeadReason;
  readonly error: string;
  readonly errorType: string;
  readonly attempts: number;
  readonly failedAt: Date;
  /** Where it was consumed from. */
  readonly destination: string;
  readonly headers: MessageHeaders;
  /** Decoded as the endpoint would, or else the bytes. */
  readonly body: unknown;
  readonly raw: Buffer;
  /** The page had no room left for its body, so `body` and `raw` are empty. A page that starts with it has. */
  readonly bodyOmitted?: true;
}

export function describeDead(
  message: IncomingMessage,
  settings: EndpointSettings,
  withBody: boolean,
): DeadMessage {
  const headers = message.portableHeaders();
  delete headers[HEADER.walk];
  return {
    id: idOfDead(message, settings),
    reason: headers[HEADER.reason] as DeadReason,
    error: headers[HEADER.error] ?? '',
    errorType: headers[HEADER.errorType] ?? '',
    attempts: Number(headers[HEADER.attempts]) || 0,
    failedAt: new Date(Date.parse(headers[HEADER.failedAt] ?? '') || 0),
    destination: headers[HEADER.destination] ?? '',
    headers,
    ...(withBody
      ? { body: bodyOrBytes(message, settings), raw: Buffer.from(message.body) }
      : { body: undefined, raw: Buffer.alloc(0), bodyOmitted: true }),
  };
}

export function idOfDead(message: IncomingMessage, settings: EndpointSettings): string {
  return usersIdOf(message, settings) ?? travellingId(message) ?? '';
}

function usersIdOf(message: IncomingMessage, { messageId, body }: EndpointSettings): string | undefined {
  const reason = message.headers[HEADER.reason];
  // These died before the endpoint had an id from `messageId`.
  if (!messageId || reason === 'undecodable' || reason === 'unidentifiable') return undefined;
  try {
    return keyText('messageId', messageId(decodeBody(message, body), message.portableHeaders()));
  } catch {
    return undefined;
  }
}

function bodyOrBytes(message: IncomingMessage, { body }: EndpointSettings): unknown {
  try {
    return decodeBody(message, body);
  } catch {
    return Buffer.from(message.body);
  }
}
