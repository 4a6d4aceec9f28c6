import { ParseArrayPipe, type PipeTransform, ValidationPipe } from '@nestjs/common';
import type { Parameter } from './parameters.js';

/** A `ValidationPipe` that doesn't know the class lets everything pass, in silence. Returns why, with the fix. */
export function blindValidation(
  { role, metadata }: Parameter,
  pipes: readonly (PipeTransform | undefined)[],
  batched: boolean,
): string | undefined {
  // An interface is recorded as `Object`.
  const known = metadata.metatype && metadata.metatype !== Object;
  if (role !== 'payload' || known || pipes.some(knowsItsType)) return undefined;
  if (!pipes.some((pipe) => pipe instanceof ValidationPipe)) return undefined;
  const explicit = 'new ValidationPipe({ expectedType: YourDto })';
  return batched
    ? `has a ValidationPipe, but TypeScript doesn't record the class of a batch's items. Use ${explicit}.`
    : "has a ValidationPipe, but the body's class is not recorded. Type it with a class, not an interface. Put @UsePipes() on the method or " +
        `@Payload() on the parameter, and turn on emitDecoratorMetadata. Or use ${explicit}.`;
}

function knowsItsType(pipe: PipeTransform | undefined): boolean {
  return (
    pipe instanceof ParseArrayPipe ||
    (pipe instanceof ValidationPipe && Boolean(Reflect.get(pipe, 'expectedType')))
  );
}
