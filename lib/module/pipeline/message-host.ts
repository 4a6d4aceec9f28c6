import type { ExecutionContext, Type } from '@nestjs/common';
import type { MessageContext } from '../../container/delivery/message-context.js';
import { ConfigurationError } from '../../common/errors.js';
import type { BeanMethod } from './nest-metadata.js';

/** What an enhancer sees of a message. It has the shape of a microservice's call, so their enhancers fit. */
export class MessageHost implements ExecutionContext {
  constructor(
    private readonly method: BeanMethod,
    readonly data: unknown,
    readonly context: MessageContext,
  ) {}

  getType<Kind extends string>(): Kind {
    return 'rpc' as Kind;
  }

  getClass<Instance>(): Type<Instance> {
    return this.method.type as Type<Instance>;
  }

  getHandler(): BeanMethod['callback'] {
    return this.method.callback;
  }

  getArgs<Arguments extends unknown[]>(): Arguments {
    return [this.data, this.context] as Arguments;
  }

  getArgByIndex<Argument>(index: number): Argument {
    return this.getArgs()[index] as Argument;
  }

  getData<Data>(): Data {
    return this.data as Data;
  }

  getContext<Context>(): Context {
    return this.context as Context;
  }

  switchToRpc(): this {
    return this;
  }

  switchToHttp(): never {
    return this.refuse('switchToHttp');
  }

  switchToWs(): never {
    return this.refuse('switchToWs');
  }

  /** Nest would hand over the body as the request, and a sender could then forge its `user` or `headers`. */
  private refuse(call: string): never {
    throw new ConfigurationError(
      `Endpoint "${this.context.endpoint}" has an enhancer that calls ${call}(), but this is a message. ` +
        'Have it check getType() and call switchToRpc(), or take it off the endpoint.',
    );
  }
}
