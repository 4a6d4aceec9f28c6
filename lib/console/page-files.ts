import { HttpStatus, NotFoundException } from '@nestjs/common';
import type { Answer, HttpRequest } from './http.js';
import { PAGE } from './page.generated.js';

const ASSETS = new Map([
  ['console.js', { type: 'text/javascript', text: PAGE.script }],
  ['console.css', { type: 'text/css', text: PAGE.style }],
  ['icon.svg', { type: 'image/svg+xml', text: PAGE.icon }],
]);

export function pageFile({ params, url }: HttpRequest, path: string): Answer {
  const name = params.name ?? params['*'];
  const file = name ? ASSETS.get(name) : { type: 'text/html', text: html(url, path) };
  if (!file) throw new NotFoundException('The console has no such file.');
  return { status: HttpStatus.OK, ...file };
}

/** Its links are relative, so they hold under a global prefix and behind a proxy that adds one. */
function html(url: string, path: string): string {
  const endsInSlash = /^[^?]*\/(\?|$)/.test(url);
  return PAGE.html.replaceAll('{{folder}}', endsInSlash ? '.' : `./${path.split('/').at(-1)}`);
}
