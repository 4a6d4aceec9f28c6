import { randomUUID } from 'node:crypto';
import { RequestFailedError } from '../common/errors.js';
import { type Death, headerText } from './copies.js';
import { type BodyFormat, decodeBody } from './decode-body.js';
import { encodeBody } from './encode-body.js';
import { HEADER } from './header-names.js';
import type { IncomingMessage, OutgoingMessage } from './message.js';
import { parseAddress } from './parse-address.js';

/** What to send for a handler's result. Only our own requesters hear of a handler that returned nothing. */
export function replyOf(
  request: IncomingMessage,
  broker: string,
  result: unknown,
): OutgoingMessage | undefined {
  if (result !== undefined) return answer(request, broker, result, { [HEADER.reply]: 'value' });
  return notice(request, broker, 'The handler returned nothing.', { [HEADER.reply]: 'empty' });
}

/** Tells our own requesters that their request is dead, so that they don't wait for the timeout. */
export function errorReplyOf(
  request: IncomingMessage,
  broker: string,
  death: Death,
): OutgoingMessage | undefined {
  return notice(request, broker, 'The request failed.', {
    [HEADER.reply]: 'error',
    [HEADER.reason]: death.reason,
    [HEADER.error]: headerText(death.error.message),
    [HEADER.errorType]: headerText(death.error.type),
  });
}

/** The value that a reply stands for. Throws if it stands for a failure. */
export function readReply(reply: IncomingMessage, destination: string, format?: BodyFormat): unknown {
  const { headers } = reply;
  if (headers[HEADER.reply] === 'empty') return undefined;
  if (headers[HEADER.reply] !== 'error') return decodeBody(reply, format);
  throw new RequestFailedError(
    `The request to "${destination}" was dead-lettered: ${headers[HEADER.error]}`,
    headers[HEADER.reason],
    headers[HEADER.errorType],
  );
}

function notice(
  request: IncomingMessage,
  broker: string,
  text: string,
  headers: Record<string, string>,
): OutgoingMessage | undefined {
  return request.headers[HEADER.request] ? answer(request, broker, text, headers) : undefined;
}

function answer(
  request: IncomingMessage,
  broker: string,
  value: unknown,
  headers: Record<string, string>,
): OutgoingMessage | undefined {
  const replyTo = request.headers['reply-to'];
  if (!replyTo) return undefined;
  const { body, form, contentType } = encodeBody(value, undefined);
  // A JMS requester that sets no correlation id expects its message id back.
  const correlationId = request.headers['correlation-id'] || request.headers[HEADER.id] || request.brokerId;
  return {
    broker,
    destination: parseAddress(replyTo),
    headers: {
      ...headers,
      ...(correlationId && { 'correlation-id': correlationId }),
      'content-type': contentType,
      [HEADER.id]: randomUUID(),
    },
    body,
    form,
    persistent: true,
  };
}
