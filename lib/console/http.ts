import { HttpException, HttpStatus } from '@nestjs/common';
import type { IncomingHttpHeaders } from 'node:http';
import { errorMessage } from '../common/describe-error.js';

/** What the requests of Express and Fastify have in common. */
export interface HttpRequest {
  readonly url: string;
  /** With its port. It follows the framework's `trust proxy` setting. */
  readonly host: string;
  readonly headers: IncomingHttpHeaders;
  readonly params: { readonly name?: string; readonly '*'?: string };
  readonly query: unknown;
  readonly body: unknown;
}

export interface Answer {
  readonly status: number;
  readonly type: string;
  readonly text: string;
}

export const SECURITY_HEADERS = {
  'Content-Security-Policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // The browser then refuses to parse any string as HTML.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; '),
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'same-origin',
  'Cache-Control': 'no-store',
};

export function json(value: object, status: number = HttpStatus.OK): Answer {
  return { status, type: 'application/json', text: JSON.stringify(value) };
}

/** Unlike an application's visitors, whoever passed the guard needs to read the cause. */
export function failure(error: unknown): Answer {
  const status = error instanceof HttpException ? error.getStatus() : HttpStatus.INTERNAL_SERVER_ERROR;
  return json({ message: errorMessage(error) }, status);
}
