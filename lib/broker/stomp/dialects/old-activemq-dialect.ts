import { mediaType } from '../../../message/media-type.js';
import type { OutgoingMessage } from '../../../message/message.js';
import type { Frame } from '../wire/frame.js';
import { ActiveMqDialect } from './activemq-dialect.js';
import type { Reading, SendPlan } from './dialect.js';
import { hasEmoji, toJavaUtf8 } from './java-utf8.js';

/** The releases from before ActiveMQ learnt to convert a text between STOMP and OpenWire (AMQ-8398). */
export const OLD_ACTIVEMQ = /^activemq\/(5\.(\d|1[0-7])\.|(5\.18\.[0-5]|6\.0\.\d|6\.1\.[0-3])\b)/i;

/** How an arriving text spelt its emoji, so that a copy has the same bytes. */
const SPELLING = 'mdb_spelling';
const SURROGATE = /[\uD800-\uDFFF]/g;

/** It passes a text's bytes on as they are, and a Java consumer throws at a character of four bytes. */
export class OldActiveMqDialect extends ActiveMqDialect {
  override sendPlan(message: OutgoingMessage): SendPlan {
    const plan = super.sendPlan(message);
    const isText = plan.headers['content-length'] === undefined;
    return isText && hasEmoji(message.body) ? { ...plan, body: respell(message) } : plan;
  }

  override read(frame: Frame): Reading {
    const reading = super.read(frame);
    if (reading.form === 'text' && hasEmoji(reading.body))
      frame.headers[SPELLING] = reading.body === frame.body ? 'utf-8' : 'java';
    return reading;
  }
}

function respell({ body, headers }: OutgoingMessage): Buffer {
  if (headers[SPELLING] === 'utf-8') return body;
  if (headers[SPELLING] === 'java' || mediaType(headers['content-type']).kind !== 'json')
    return toJavaUtf8(body);
  // JSON has a spelling that Java and every STOMP client can read.
  return Buffer.from(body.toString().replace(SURROGATE, (half) => `\\u${half.charCodeAt(0).toString(16)}`));
}
