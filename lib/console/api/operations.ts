import { BadRequestException, NotFoundException } from '@nestjs/common';
import { z } from 'zod';
import { errorMessage } from '../../common/describe-error.js';
import type { MessageDrivenContainer } from '../../container/message-driven-container.js';

type Operation = (input: unknown) => Promise<object>;

/** A table of named operations, each of which checks its own input. */
export abstract class Operations {
  protected abstract readonly operations: Readonly<Record<string, Operation>>;

  run(name = '', input: unknown): Promise<object> {
    const operation = new Map(Object.entries(this.operations)).get(name);
    if (operation) return operation(input);
    throw new NotFoundException(`This method has only: ${Object.keys(this.operations).join(', ')}.`);
  }
}

export function operation<Input>(
  schema: z.ZodType<Input>,
  run: (input: Input) => object | Promise<object>,
): Operation {
  return async (input) => {
    const parsed = schema.safeParse(input);
    if (parsed.success) return run(parsed.data);
    const faults = parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`);
    throw new BadRequestException(faults.slice(0, 5).join('\n'));
  };
}

export function endpointName(container: MessageDrivenContainer): z.ZodType<string> {
  return z.string().superRefine((name, context) => {
    try {
      container.endpoint(name);
    } catch (error) {
      context.addIssue(errorMessage(error));
    }
  });
}
