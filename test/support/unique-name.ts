import { randomBytes } from 'node:crypto';

/** A name that no other test on a shared server uses. It adds no dot, which brokers read as a separator. */
export function uniqueName(prefix = 'test'): string {
  return `${prefix}-${randomBytes(5).toString('hex')}`;
}
