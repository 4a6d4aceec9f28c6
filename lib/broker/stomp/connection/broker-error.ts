import type { Frame } from '../wire/frame.js';

const LONGEST_TEXT = 600;
const DENIED =
  /not authorized|does not have permission|access_refused|password is invalid|^Bad CONNECT|authentication failed/i;
const INVALID =
  /invalid ?selector|(unknown|invalid|illegal|deleted) destination|precondition_failed|no (queue|exchange) '|does not exist|does not support|not supported/i;
const FULL = /is full|limit reached/i;
/** Artemis quotes the message with all its headers, which are not for a log, and gives no reason. */
const ARTEMIS_SEND_FAILED = /^(AMQ339011 Error sending message).*/s;

/** An ERROR frame. STOMP has no error codes, so its words are all there is to go by. */
export class BrokerError extends Error {
  override readonly name = 'BrokerError';
  /** The broker has no room now. */
  readonly full = FULL.test(this.message);
  /** The login or the destination is at fault, so the same request would get the same answer. */
  readonly lasting = !this.full && (DENIED.test(this.message) || INVALID.test(this.message));
  /** A well-formed message could not be routed, for a reason that may pass. */
  readonly unrouted = ARTEMIS_SEND_FAILED.test(this.message);

  static from({ headers, body }: Frame, secret: string | undefined): BrokerError {
    const summary = headers['message']?.trim() ?? '';
    // Java brokers go on with a stack trace.
    const [detail = ''] = body.toString().trim().split('\n', 1);
    const whole = detail.includes(summary) ? detail : [summary, detail].filter(Boolean).join(': ');
    const text = whole.replace(ARTEMIS_SEND_FAILED, '$1') || 'an ERROR frame with no text';
    return new BrokerError(conceal(text, secret).slice(0, LONGEST_TEXT));
  }
}

/** Only where it stands by itself: the password `orders` is no reason to garble the name `orders.eu`. */
function conceal(text: string, secret: string | undefined): string {
  if (!secret) return text;
  const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return text.replace(new RegExp(`(?<![\\w-])${literal}(?![\\w-]|\\.\\w)`, 'g'), '***');
}
