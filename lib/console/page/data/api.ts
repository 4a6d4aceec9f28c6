import type { DeadMessagePage, Overview, TransactionsView } from '../../api/views.js';

/** A value after its trip through JSON. */
export type Json<Value> = Value extends Date ? string : { [Key in keyof Value]: Json<Value[Key]> };

interface Queries {
  overview: Overview;
  transactions: TransactionsView;
  'dead-messages': DeadMessagePage;
}

const SCRIPT_URL = (document.currentScript as HTMLScriptElement).src;

export function urlOf(path: string): string {
  return new URL(path, SCRIPT_URL).href;
}

export function query<Name extends keyof Queries>(
  name: Name,
  signal: AbortSignal,
  parameters: Record<string, string> = {},
): Promise<Json<Queries[Name]>> {
  return call(`${name}?${new URLSearchParams(parameters)}`, { signal });
}

/** Only the given instance accepts it, wherever a load balancer sends it. */
export function change<Result>(instance: string, name: string, input: object): Promise<Result> {
  const headers = { 'content-type': 'application/json', 'x-console-instance': instance };
  return call(name, { method: 'POST', headers, body: JSON.stringify(input) });
}

async function call<Result>(path: string, request: RequestInit): Promise<Result> {
  const response = await fetch(urlOf(`api/${path}`), request).catch(() => {
    throw new Error('The application does not answer.');
  });
  const body = (await response.json().catch(() => undefined)) as { message?: unknown } | undefined;
  if (response.ok && body) return body as Result;
  const cause = typeof body?.message === 'string' ? body.message : `The answer was HTTP ${response.status}.`;
  throw new Error([401, 403].includes(response.status) ? `Access was refused: ${cause}` : cause);
}
