export interface Order {
  id: number;
  customer: string;
  total: number;
  /** Pads the order to the size that the row asks for. */
  note: string;
}

export function orderOf(id: number, { bodyBytes, keys = 1000 }: { bodyBytes: number; keys?: number }): Order {
  const order = { id, customer: `c${id % keys}`, total: id % 997, note: '' };
  order.note = 'x'.repeat(Math.max(bodyBytes - JSON.stringify(order).length, 0));
  return order;
}
