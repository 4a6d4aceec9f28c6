import iconv from 'iconv-lite';
import { types } from 'node:util';
import { stringifyJson } from './json.js';
import { isUtf8Charset, mediaType } from './media-type.js';
import type { OutgoingMessage } from './message.js';

export interface EncodedBody extends Pick<OutgoingMessage, 'body' | 'form'> {
  readonly contentType: string;
}

/** Takes a snapshot: the message may leave much later, and the caller is free to change the value. */
export function encodeBody(value: unknown, contentType: string | undefined): EncodedBody {
  if (ArrayBuffer.isView(value) || types.isAnyArrayBuffer(value)) {
    const bytes = ArrayBuffer.isView(value)
      ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
      : new Uint8Array(value);
    return {
      body: Buffer.from(bytes),
      form: 'bytes',
      contentType: contentType ?? 'application/octet-stream',
    };
  }
  if (typeof value === 'string') return encodeText(value, contentType ?? 'text/plain;charset=utf-8');
  if (types.isPromise(value)) throw new TypeError('the body is a promise. Await it first');
  if (types.isMap(value) || types.isSet(value)) {
    throw new TypeError('JSON would drop the entries of a Map or Set. Send an object or an array');
  }
  return encodeText(stringifyJson(value), contentType ?? 'application/json');
}

function encodeText(text: string, contentType: string): EncodedBody {
  const { charset } = mediaType(contentType);
  // A NUL ends a STOMP frame that carries text.
  const form = text.includes('\0') ? 'bytes' : 'text';
  if (isUtf8Charset(charset)) return { body: Buffer.from(text), form, contentType };

  const body = iconv.encode(text, charset);
  if (iconv.decode(body, charset) !== text) {
    throw new RangeError(`${charset} lacks some characters of the body. Use UTF-8`);
  }
  // A broker reads every text as UTF-8, so any other charset travels as bytes.
  return { body, form: 'bytes', contentType };
}
