import { ConflictException, ForbiddenException, UnsupportedMediaTypeException } from '@nestjs/common';
import type { ConsoleSettings } from '../console-options.js';
import type { HttpRequest } from '../http.js';
import { INSTANCE } from './instance.js';

/** Reading needs it too, or an application's CORS settings could open the bodies to other sites. */
export function checkSameOrigin(request: HttpRequest): void {
  if (isSameOrigin(request)) return;
  throw new ForbiddenException(
    'The console answers only its own page. Behind a proxy, pass the Host header on, or set "trust proxy".',
  );
}

export function checkChange(request: HttpRequest, { readOnly }: ConsoleSettings): void {
  if (readOnly) throw new ForbiddenException('This console is read-only.');
  checkSameOrigin(request);

  // No HTML form can send this type.
  const { 'content-type': type = '', 'x-console-instance': instance = INSTANCE.id } = request.headers;
  if (!/^application\/json\s*(;|$)/i.test(type))
    throw new UnsupportedMediaTypeException('Send a change as application/json.');

  if (instance !== INSTANCE.id) {
    throw new ConflictException(
      `Nothing was changed: this reached ${INSTANCE.host} (pid ${INSTANCE.pid}), not the instance that the page shows. Open the console on one instance's own address.`,
    );
  }
}

/** Browsers send `Sec-Fetch-Site` only to HTTPS and localhost. A client that sends neither is no other site's page. */
function isSameOrigin({ headers: { 'sec-fetch-site': site, origin }, host }: HttpRequest): boolean {
  if (site) return site === 'same-origin' || site === 'none';
  return origin === undefined || (URL.canParse(origin) && new URL(origin).host === host.toLowerCase());
}
