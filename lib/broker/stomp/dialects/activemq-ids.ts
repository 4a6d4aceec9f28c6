// When ActiveMQ reads a message back from its store, each emoji in a header turns into U+FFFD. Two ids
// would become one, and the second message would pass for a duplicate.
import { HEADER } from '../../../message/header-names.js';
import type { FrameHeaders } from '../wire/frame.js';

/** Repeats an id that is at risk, in Base64. */
export const ID_COPY = 'mdb_id_base64';
const SURROGATE = /[\uD800-\uDFFF]/;

export function copyOfId(id: string | undefined): string | undefined {
  return id !== undefined && SURROGATE.test(id) ? Buffer.from(id).toString('base64') : undefined;
}

export function restoreId(headers: FrameHeaders): void {
  const copy = headers[ID_COPY];
  if (copy !== undefined && headers[HEADER.id]?.includes('\uFFFD'))
    headers[HEADER.id] = Buffer.from(copy, 'base64').toString();
}
