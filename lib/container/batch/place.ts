import type { BatchSettings } from '../endpoint-settings.js';
import type { HeldMessage } from '../held-message.js';
import { keyText } from '../key-text.js';

export interface Placement {
  readonly group: string | undefined;
  /** The group's bodies, now with this message's. */
  readonly bodies: unknown[];
  readonly completes: boolean;
}

/** Asks `groupBy` and `completionPredicate` about a message. If either throws, its group is left as it was. */
export function place(
  message: HeldMessage,
  { groupBy, completionPredicate }: BatchSettings,
  bodiesOf: (group: string | undefined) => unknown[],
): Placement {
  const body = message.peekBody();
  const { headers } = message.delivery;
  const group = groupBy && keyText('groupBy', groupBy(body, headers));
  const bodies = bodiesOf(group);
  bodies.push(body);
  try {
    return { group, bodies, completes: Boolean(completionPredicate?.(body, headers, bodies)) };
  } catch (error) {
    bodies.pop();
    throw error;
  }
}
