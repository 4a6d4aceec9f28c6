import { isUtf8 } from 'node:buffer';
import type { ErrorDescription } from '../common/describe-error.js';
import type { Address } from './address.js';
import { HEADER } from './header-names.js';
import type { IncomingMessage, OutgoingMessage } from './message.js';

export type DeadReason =
  /** Every attempt failed. */
  | 'attempts-exhausted'
  /** The handler threw a `NonRetryableError`, or validation or a guard refused the message. */
  | 'non-retryable'
  | 'undecodable'
  /** `messageId` or `orderKey` threw, or `messageId` returned nothing. */
  | 'unidentifiable'
  /** It has no id, and may or may not be a message that was applied already. */
  | 'ambiguous'
  /** The process kept dying while it ran. */
  | 'crashed';

export interface Death {
  readonly reason: DeadReason;
  readonly error: ErrorDescription;
  readonly attempts: number;
  readonly endpoint: string;
  readonly destination: string;
  readonly failedAt: Date;
}

export interface CopyTarget {
  readonly broker: string;
  readonly destination: Address;
}

/** Short enough for every broker's header line, even when each character is escaped. */
const ERROR_CHARACTERS = 1000;

/** These describe one stay at one endpoint, so no copy inherits them. */
const HISTORY_HEADERS = [
  HEADER.failures,
  HEADER.endpoint,
  HEADER.reason,
  HEADER.error,
  HEADER.errorType,
  HEADER.attempts,
  HEADER.destination,
  HEADER.failedAt,
];

/** The same body, user headers and identity, bound for another place. */
export function copyOf(
  message: IncomingMessage,
  id: string,
  target: CopyTarget,
  added?: Record<string, string>,
): OutgoingMessage {
  return exactCopyOf(message, target, { ...added, [HEADER.id]: id }, HISTORY_HEADERS);
}

/** It keeps even its history, for a move within one queue. */
export function exactCopyOf(
  message: IncomingMessage,
  { broker, destination }: CopyTarget,
  added: Record<string, string>,
  dropped: readonly string[] = [],
): OutgoingMessage {
  const { body, form, expiresAt } = message;
  const headers = message.portableHeaders();
  for (const name of dropped) delete headers[name];
  return {
    broker,
    destination,
    headers: { ...headers, ...added },
    body,
    form: form === 'text' && isUtf8(body) && !body.includes(0) ? 'text' : 'bytes',
    persistent: true,
    expiresAt,
  };
}

export function deadCopyOf(
  message: IncomingMessage,
  id: string,
  target: CopyTarget,
  death: Death,
): OutgoingMessage {
  const copy = copyOf(message, id, target, {
    [HEADER.reason]: death.reason,
    [HEADER.error]: headerText(death.error.message),
    [HEADER.errorType]: headerText(death.error.type),
    [HEADER.attempts]: String(death.attempts),
    [HEADER.endpoint]: death.endpoint,
    [HEADER.destination]: death.destination,
    [HEADER.failedAt]: death.failedAt.toISOString(),
  });
  return { ...copy, expiresAt: undefined };
}

/** One line of well-formed text that fits a header. */
export function headerText(text: string): string {
  const cut = text.length > ERROR_CHARACTERS ? `${text.slice(0, ERROR_CHARACTERS - 1)}…` : text;
  return cut.replace(/[\p{Cc}\p{Cs}]+/gu, ' ').trim();
}
