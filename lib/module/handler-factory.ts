import { Injectable } from '@nestjs/common';
import { isObservable, lastValueFrom } from 'rxjs';
import type { Handler } from '../container/delivery/message-context.js';
import type { DiscoveredEndpoint } from './endpoint-explorer.js';

/** Turns a decorated method into the plain function that the container calls. */
@Injectable()
export class HandlerFactory {
  create({ wrapper, method }: DiscoveredEndpoint): Handler {
    const instance = wrapper.instance as Record<string | symbol, Handler>;
    return (input, context) => settle(instance[method]?.(input, context));
  }
}

/** An observable does its work only if someone subscribes, and an async method may return one. */
export function settle(result: unknown): unknown {
  if (result instanceof Promise) return result.then(settle);
  return isObservable(result) ? lastValueFrom(result, { defaultValue: undefined }) : result;
}
