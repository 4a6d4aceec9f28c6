import { hash } from 'node:crypto';
import { HEADER } from './header-names.js';
import type { IncomingMessage } from './message.js';

/** The id that the message travels under, if it has one. A copy carries it on as `mdb_id`. */
export function travellingId(message: IncomingMessage): string | undefined {
  return message.headers[HEADER.id] || message.brokerId;
}

/**
 * What the log knows a message by. These texts are a stored format: a change would let duplicates through.
 * An id that nobody chose counts only together with the body, since systems copy headers onto new messages.
 */
export function identityOf(message: IncomingMessage, usersId: string | undefined): string {
  const id = travellingId(message);
  const chosen = usersId ?? (message.headers[HEADER.idChosen] ? id : undefined);
  if (chosen !== undefined) return `chosen:${chosen}`;

  const digest = hash('sha256', message.body, 'base64');
  if (id !== undefined) return `given:${digest}:${id}`;

  const headers = Object.entries(message.portableHeaders()).sort(([a], [b]) => (a < b ? -1 : 1));
  return `anonymous:${digest}:${JSON.stringify(headers)}`;
}
