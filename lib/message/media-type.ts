import { parse } from 'content-type';
import { LRUCache } from 'lru-cache';

export interface MediaType {
  readonly kind: 'json' | 'text' | 'bytes' | 'unspecified';
  readonly charset: string;
}

const JSON_TYPE = /[/+](x-)?json$/;
const TEXT_TYPE = /^text\/|[/+](xml|yaml|x-ndjson|x-www-form-urlencoded)$/;

const parsed = new LRUCache<string, MediaType>({ max: 64, memoMethod: classify });

export function mediaType(contentType: string | undefined): MediaType {
  return parsed.memo(contentType ?? '');
}

export function isUtf8Charset(charset: string): boolean {
  return charset === 'utf-8' || charset === 'utf8';
}

function classify(contentType: string): MediaType {
  const { type, parameters } = parse(contentType);
  const declared = parameters['charset']?.trim().toLowerCase();
  const charset = declared || 'utf-8';
  if (type === '') return { kind: 'unspecified', charset };
  if (JSON_TYPE.test(type)) return { kind: 'json', charset };
  const textual =
    TEXT_TYPE.test(type) || (declared && declared !== 'binary' && !type.endsWith('/octet-stream'));
  return { kind: textual ? 'text' : 'bytes', charset };
}
