import type { MessageHandler } from '@nestjs/microservices';
import { isDeepStrictEqual } from 'node:util';
import { ConfigurationError } from '../common/errors.js';
import type { MessageContext } from '../container/delivery/message-context.js';
import type { EndpointOptions } from '../module/options/endpoint-options.js';
import { failureOf, isRefusal, isRpcException } from '../module/pipeline/refusal.js';
import { settle } from '../module/pipeline/settle.js';
import { destinationOf } from './destination-of.js';
import { beginTestimony } from './witness.js';

/** The handlers of one pattern. They get each message in turn, and succeed or fail together. */
export class PatternEndpoint {
  readonly options: Record<string, unknown>;
  private readonly handlers: MessageHandler[] = [];

  constructor(
    readonly name: string,
    private readonly pattern: unknown,
    private readonly isEvent: boolean,
  ) {
    this.options = { name, destination: destinationOf(pattern) };
  }

  /** The destination, unless the extras tell this handler apart from others on it. */
  static nameOf(pattern: unknown, { name, broker, subscription, selector }: EndpointOptions): string {
    const marks = [broker, subscription, selector].filter((mark) => mark !== undefined);
    return name ?? destinationOf(pattern) + (marks.length > 0 ? ` (${marks.join(', ')})` : '');
  }

  add(pattern: unknown, handler: MessageHandler, isEvent: boolean, extras: EndpointOptions): void {
    const first = this.handlers.length === 0;
    if (!isDeepStrictEqual(pattern, this.pattern)) {
      throw this.fault('stands for two different patterns. Change one of them, or its "name".');
    }
    if (!first && !(isEvent && this.isEvent)) {
      throw this.fault('has a @MessagePattern and another handler, but a request has one reply. Keep one.');
    }
    for (const [option, value] of Object.entries(extras).filter(([, given]) => given !== undefined)) {
      if (!first && option in this.options && !isDeepStrictEqual(this.options[option], value)) {
        throw this.fault(`has handlers that disagree on "${option}". They share one queue, so set it once.`);
      }
      this.options[option] = value;
    }
    this.handlers.push(handler);
  }

  readonly handle = async (input: unknown, context: MessageContext): Promise<unknown> => {
    let result: unknown;
    for (const handler of this.handlers) {
      const testimony = beginTestimony();
      let fromNest: { error: unknown } | undefined;
      try {
        result = await handler(input, context);
        if (result !== undefined) result = await settle(result);
      } catch (error) {
        fromNest = { error };
      }
      const failure = testimony.failure ?? fromNest;
      if (!failure) continue;
      const { error } = failure;
      // From a @MessagePattern, an RpcException is the answer, and the requester is waiting for it.
      const final = testimony.entered ? !this.isEvent && isRpcException(error) : isRefusal(error);
      throw failureOf(error, final, fromNest?.error);
    }
    return this.isEvent ? undefined : result;
  };

  private fault(message: string): Error {
    return new ConfigurationError(`Endpoint "${this.name}" ${message}`);
  }
}
