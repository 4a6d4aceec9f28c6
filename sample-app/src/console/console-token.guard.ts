import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';

/** New at each start, and printed as part of the console's link. */
export const CONSOLE_TOKEN = randomBytes(24).toString('base64url');

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
const isToken = (text: unknown): boolean =>
  typeof text === 'string' && timingSafeEqual(digest(text), digest(CONSOLE_TOKEN));

/** Trades the link's token for a cookie, which the page's own requests carry. Use your own sign-in instead. */
@Injectable()
export class ConsoleTokenGuard implements CanActivate {
  canActivate(context: ExecutionContext): boolean {
    const http = context.switchToHttp();
    const { query, headers } = http.getRequest<IncomingMessage & { query: Record<string, unknown> }>();
    if (!isToken(query.token))
      return isToken(/(?:^|; *)console_token=([^;]*)/.exec(headers.cookie ?? '')?.[1]);

    const cookie = `console_token=${CONSOLE_TOKEN}; Path=/console; HttpOnly; SameSite=Strict`;
    http.getResponse<ServerResponse>().setHeader('Set-Cookie', cookie);
    return true;
  }
}
