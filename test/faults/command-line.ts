import { z } from 'zod';
import { parseArgs } from 'node:util';
import { REAL_BROKERS } from '../support/servers/index.js';

export const brokerOption = z.enum(REAL_BROKERS).default('activemq');

/** Reads `--name value` for each of the shape's names, and ends the process if one is wrong. */
export function readOptions<Shape extends z.ZodRawShape>(shape: Shape) {
  const options = Object.fromEntries(Object.keys(shape).map((name) => [name, { type: 'string' } as const]));
  const { data, error } = z.object(shape).safeParse(parseArgs({ options }).values);
  if (data) return data;
  console.error(z.prettifyError(error!));
  process.exit(2);
}

export function describeViolations(violations: Record<string, string[]>): string[] {
  return Object.entries(violations).map(
    ([kind, all]) => `${kind} (${all.length}): ${all.slice(0, 8).join('; ')}`,
  );
}

/** Prints the verdict, and ends the process with it. */
export function conclude(failures: string[], success: string): never {
  console.log(
    failures.length > 0 ? failures.map((line) => `FAILED ${line}`).join('\n') : `PASSED ${success}`,
  );
  process.exit(failures.length > 0 ? 1 : 0);
}

// Lets the exit handlers end the workers.
process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143));
