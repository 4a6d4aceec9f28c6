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
  readonly full: boolean;
  /** The login or the destination is at fault, so the same request would get the same answer. */
  readonly lasting: boolean;
  /** A well-formed message could not be routed, for a reason that may pass. */
  readonly unrouted: boolean;

  /** `secret` is what the broker might quote back. */
  constructor(frame: Frame, secret?: string) {
    const text = textOf(frame);
    super((secret ? text.replaceAll(secret, '***') : text).slice(0, LONGEST_TEXT));
    this.full = FULL.test(text);
    this.lasting = !this.full && (DENIED.test(text) || INVALID.test(text));
    this.unrouted = ARTEMIS_SEND_FAILED.test(text);
  }
}

function textOf({ headers, body }: Frame): string {
  const summary = headers['message']?.trim() ?? '';
  // Java brokers go on with a stack trace.
  const [detail = ''] = body.toString().trim().split('\n', 1);
  const text = detail.includes(summary) ? detail : [summary, detail].filter(Boolean).join(': ');
  return text.replace(ARTEMIS_SEND_FAILED, '$1') || 'an ERROR frame with no text';
}
