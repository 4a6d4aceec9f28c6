import { createParamDecorator, type ExecutionContext, type PipeTransform, type Type } from '@nestjs/common';
import type { MessageContext } from '../../container/delivery/message-context.js';

const header = createParamDecorator((name: string | undefined, host: ExecutionContext): unknown => {
  // On another transport, the same controller gets a context with no headers.
  const { headers = {} } = host.switchToRpc().getContext<Partial<MessageContext>>();
  if (name === undefined) return headers;
  if (Object.hasOwn(headers, name)) return headers[name];
  const wanted = name.toLowerCase();
  return Object.entries(headers).find(([key]) => key.toLowerCase() === wanted)?.[1];
});

/** Gives a handler's parameter one header, in any letter case. With no name, it gives all of them. */
export function MessageHeader(
  name?: string,
  ...pipes: (PipeTransform | Type<PipeTransform>)[]
): ParameterDecorator {
  return header(name, ...pipes);
}
