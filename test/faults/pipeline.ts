export type Stage = keyof typeof STAGES;

/** Each order goes on to one of the other two stages. */
export const STAGES = {
  order: { source: 'orders', dead: 'orders.dead' },
  shipment: { source: 'shipments', dead: 'shipments.dead' },
  event: { source: '/topic/events', dead: 'events.dead' },
};

/** No worker consumes it, so the checker sees just what the broker was sent. */
export const RECEIPTS = 'receipts';

export function secondStageOf(n: number): Stage {
  return n % 2 === 0 ? 'shipment' : 'event';
}

export function hasReceipt(n: number): boolean {
  return n % 5 === 0;
}

/** The handlers fail after they have written and sent, so that each failure has something to undo. */
export function failureOf(stage: Stage, n: number): 'once' | 'always' | 'non-retryable' | undefined {
  const shifted = stage === 'order' ? n : n + 40;
  if (shifted % 701 === 100) return 'always';
  if (shifted % 907 === 200) return 'non-retryable';
  // Rarer in batches, where one failure undoes fifty messages.
  return shifted % (stage === 'shipment' ? 401 : 53) === 0 ? 'once' : undefined;
}
