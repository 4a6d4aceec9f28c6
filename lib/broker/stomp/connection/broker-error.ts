import type { Frame } from '../wire/frame.js';

const LONGEST_TEXT = 600;
const DENIED =
  /not authorized|does not have permission|access.refused|access denied|password is invalid|bad connect|authenticat/i;
const INVALID =
  /selector|unknown destination|invalid destination|illegal destination|precondition_failed|no (queue|exchange) '|does not exist|deleted destination|does not support|not supported/i;
const FULL = /is full|limit reached|disk usage/i;

/** An ERROR frame. STOMP has no error codes, so its words are all there is to go by. */
export class BrokerError extends Error {
  override readonly name = 'BrokerError';

  static from({ headers, body }: Frame, secret: string | undefined): BrokerError {
    const summary = headers['message']?.trim() ?? '';
    // Java brokers go on with a stack trace.
    const detail =
      body
        .toString('utf8', 0, 4 * LONGEST_TEXT)
        .trim()
        .split('\n', 1)[0] ?? '';
    const text = detail.includes(summary) ? detail : [summary, detail].filter(Boolean).join(': ');
    const error = new BrokerError(shorten(secret ? text.replaceAll(secret, '***') : text));
    error.lasting = DENIED.test(text) || INVALID.test(text);
    error.full = FULL.test(text);
    return error;
  }

  /** The login or the destination is at fault, so the same request would get the same answer. */
  lasting = false;
  /** The broker has no room now. */
  full = false;
}

/** Artemis quotes a whole message between the error and its cause. */
function shorten(text: string): string {
  if (text.length <= LONGEST_TEXT) return text || 'the broker sent an ERROR frame with no text';
  return `${text.slice(0, LONGEST_TEXT / 2)} … ${text.slice(-LONGEST_TEXT / 2)}`;
}
