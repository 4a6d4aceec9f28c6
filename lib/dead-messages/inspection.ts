import type { SubscriptionRequest } from '../broker/broker.js';
import type { CopyTarget } from '../message/copies.js';
import { HEADER } from '../message/header-names.js';
import type { IncomingMessage } from '../message/message.js';

/** Room for what a walk holds, and for what it is removing. */
const PREFETCH = 30_000;

/** Asks for the markers, and for the messages of `endpoint` if there is one. */
export function requestFor(
  inspecting: SubscriptionRequest['inspecting'],
  { destination }: CopyTarget,
  endpoint: string | undefined,
): SubscriptionRequest {
  const own = endpoint === undefined ? '' : ` OR ${HEADER.endpoint} = '${endpoint.replaceAll("'", "''")}'`;
  return {
    source: destination,
    selector: `${HEADER.marker} IS NOT NULL${own}`,
    prefetch: PREFETCH,
    inspecting,
  };
}

export function isDeadOf(endpoint: string | undefined, { headers }: IncomingMessage): boolean {
  return headers[HEADER.endpoint] === endpoint && headers[HEADER.reason] !== undefined;
}
