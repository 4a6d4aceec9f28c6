import { NonRetryableError } from 'nestjs-message-driven';
import { z } from 'zod';

const LARGEST_AMOUNT = 1_000_000;

const orderSchema = z.object({
  id: z.union([z.string().trim().min(1).max(100), z.int().transform(String)]),
  product: z.string().trim().toLowerCase().min(1).max(100).default('unspecified'),
  amount: z.number().positive().max(LARGEST_AMOUNT),
  /** The stand-in gateway times out once for the card "flaky". */
  card: z.string().max(100).optional(),
});

export type Order = z.output<typeof orderSchema>;

/** A message is input like any other: some other program may have written it. */
export function checkOrder(body: unknown): Order {
  const { data: order, error } = orderSchema.safeParse(body);
  if (order) return order;

  // Trying again wouldn't help. This error sends the message to its dead destination at once.
  const faults = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
  throw new NonRetryableError(`The order is not valid. ${faults.join('; ')}`);
}
