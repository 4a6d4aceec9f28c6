import * as lossless from 'lossless-json';
import { isUtf8 } from 'node:buffer';
import type { DeadMessage } from '../../dead-messages/dead-message.js';
import type { BodyView, DeadMessageView } from './views.js';

const LONGEST_BODY = 16 * 1024;
const LONGEST_HEADER = 1024;
const LONGEST_HEX = 2048;

export function viewOf({ body, raw, ...message }: DeadMessage): DeadMessageView {
  const headers = Object.fromEntries(
    Object.entries(message.headers).map(([name, value = '']) => [
      name,
      value.length > LONGEST_HEADER ? `${value.slice(0, LONGEST_HEADER)}…` : value,
    ]),
  );
  return { ...message, headers, body: bodyOf(body, raw) };
}

function bodyOf(body: unknown, raw: Buffer): BodyView {
  const bytes = raw.length;
  const show = (format: BodyView['format'], text: string, cut = false): BodyView => ({
    format,
    text: text.slice(0, LONGEST_BODY),
    bytes,
    cut: cut || text.length > LONGEST_BODY,
  });

  if (typeof body === 'string') return show('text', body);
  const json = Buffer.isBuffer(body) || bytes > LONGEST_BODY ? undefined : indented(body);
  if (json !== undefined) return show('json', json);
  if (isUtf8(raw) && !raw.includes(0))
    return show('text', raw.toString('utf8', 0, LONGEST_BODY), bytes > LONGEST_BODY);
  return show('hex', raw.toString('hex', 0, LONGEST_HEX).replace(/..(?!$)/g, '$& '), bytes > LONGEST_HEX);
}

/** An endpoint's own `body` function may return what JSON can't write. */
function indented(body: unknown): string | undefined {
  try {
    return lossless.stringify(body, null, 2);
  } catch {
    return undefined;
  }
}
