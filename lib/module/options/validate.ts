import type { z } from 'zod';
import { ConfigurationError } from '../../common/errors.js';

/** Throws one error that lists every fault. It never quotes a value that it doesn't know, which may be a password. */
export function validate<Output>(subject: string, schema: z.ZodType<Output>, value: unknown): Output {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => {
    const fault = path.length > 0 ? `: "${path.join('.')}" ${message}` : ` ${message}`;
    return `${subject}${fault}${/[.?]$/.test(fault) ? '' : '.'}`;
  });
  throw new ConfigurationError(faults.join('\n'));
}
