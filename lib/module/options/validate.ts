import type { z } from 'zod';
import { ConfigurationError } from '../../common/errors.js';

/** Throws one error that lists every fault. A value may be a password, so only a schema's own error shows one. */
export function validate<Output>(subject: string, schema: z.ZodType<Output>, value: unknown): Output {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const faults = result.error.issues.map(({ path, message }) => {
    const fault = path.length > 0 ? `: "${path.join('.')}" ${message}` : ` ${message}`;
    return `${subject}${fault}${/[.?]$/.test(fault) ? '' : '.'}`;
  });
  throw new ConfigurationError(faults.join('\n'));
}
