import iconv from 'iconv-lite';
import { isUtf8 } from 'node:buffer';
import { LIMITS } from '../common/limits.js';
import { parseJson } from './json.js';
import { isUtf8Charset, mediaType } from './media-type.js';
import type { IncomingMessage, MessageHeaders } from './message.js';

export type BodyFormat<Body = unknown> =
  'json' | 'text' | 'bytes' | ((raw: Buffer, headers: MessageHeaders) => Body);

type Encoded = Pick<IncomingMessage, 'body' | 'headers' | 'form'>;

const OBJECT_OR_ARRAY = /^\s*[{[]/;

/** Bytes are handed out as a copy, so that no handler can change what a redelivery or a dead copy holds. */
export function decodeBody(message: Encoded, format?: BodyFormat): unknown {
  const { body, headers } = message;
  if (body.length > LIMITS.bodyBytes) {
    throw new RangeError(`the body has ${body.length} bytes, and the limit is ${LIMITS.bodyBytes}`);
  }
  if (typeof format === 'function') return format(Buffer.from(body), headers);

  const { kind, charset } = mediaType(headers['content-type']);
  switch (format ?? kind) {
    case 'json':
      return parseJson(decodeText(message, charset));
    case 'text':
      return decodeText(message, charset);
    case 'bytes':
      return Buffer.from(body);
    case 'unspecified':
      return decodeUnspecified(message);
  }
}

function decodeText({ body, form }: Encoded, declared: string): string {
  const charset = form === 'text' ? 'utf-8' : isUtf8Charset(declared) && isUtf16(body) ? 'utf-16' : declared;
  const text = iconv.decode(body, charset);
  // A decoder writes U+FFFD for what it can't read. Unless the body itself says so, that is a wrong value.
  if (text.includes('\uFFFD') && !(isUtf8Charset(charset) ? isUtf8(body) : /^utf/.test(charset))) {
    throw new TypeError(
      `the body is not valid ${charset}. Have the producer name its charset in content-type`,
    );
  }
  return text;
}

/** Many JMS producers set no content type. */
function decodeUnspecified(message: Encoded): unknown {
  const { body, form } = message;
  const binary = form !== 'text' && (body.includes(0) || !isUtf8(body));
  if (binary && !isUtf16(body)) return Buffer.from(body);
  const text = decodeText(message, 'utf-8');
  try {
    if (OBJECT_OR_ARRAY.test(text)) return parseJson(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  return binary || form === 'bytes' ? Buffer.from(body) : text;
}

/** Its byte-order mark says so, and no UTF-8 can start that way. */
function isUtf16(body: Buffer): boolean {
  return (body[0] === 0xff && body[1] === 0xfe) || (body[0] === 0xfe && body[1] === 0xff);
}
