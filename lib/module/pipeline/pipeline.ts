import {
  type CanActivate,
  type ExceptionFilter,
  ForbiddenException,
  type NestInterceptor,
  type PipeTransform,
} from '@nestjs/common';
import { AsyncResource } from 'node:async_hooks';
import { defer, isObservable, mergeMap, type Observable, of } from 'rxjs';
import { ConfigurationError } from '../../common/errors.js';
import { CallContext } from '../../container/delivery/call-context.js';
import type { MessageContext } from '../../container/delivery/message-context.js';
import type { BatchSettings } from '../../container/endpoint-settings.js';
import { MessageHost } from './message-host.js';
import { type BeanMethod, caughtTypes } from './nest-metadata.js';
import { argumentFor, type Parameter } from './parameters.js';
import { failureOf, isRefusal } from './refusal.js';
import { settle } from './settle.js';

/** The instances that one message passes through. Enhancers are listed from the outermost inwards. */
export interface Stages {
  readonly bean: Record<string | symbol, BeanMethod['callback']>;
  readonly guards: readonly CanActivate[];
  readonly interceptors: readonly NestInterceptor[];
  readonly parameters: readonly { parameter: Parameter; pipes: readonly PipeTransform[] }[];
  readonly filters: readonly ExceptionFilter[];
}

/**
 * One call of a handler in Nest's order: guards, interceptors, pipes, the method, and filters for a failure.
 * Nest's `ExternalContextCreator` won't do: it always adds the global enhancers, and lets a filter hide a failure.
 */
export class Pipeline {
  private readonly host: MessageHost;
  private entered = false;

  constructor(
    private readonly method: BeanMethod,
    private readonly stages: Stages,
    private readonly batch: BatchSettings | undefined,
    input: unknown,
    context: MessageContext,
  ) {
    this.host = new MessageHost(method, input, context);
  }

  async run(): Promise<unknown> {
    const { guards, interceptors } = this.stages;
    try {
      if (guards.length > 0) await this.admit();
      return await settle(interceptors.length > 0 ? this.intercept(0) : this.invoke());
    } catch (error) {
      throw failureOf(error, !this.entered && isRefusal(error), await this.filter(error));
    }
  }

  /** A guard judges each message of a batch by itself, or the first one's headers would vouch for the rest. */
  private async admit(): Promise<void> {
    for (const host of this.batch ? this.hostForEachMessage() : [this.host]) {
      for (const guard of this.stages.guards) {
        if (await settle(guard.canActivate(host))) continue;
        throw new ForbiddenException(`Forbidden resource: ${guard.constructor.name} refused the message`);
      }
    }
  }

  private hostForEachMessage(): MessageHost[] {
    const call = CallContext.callOf(this.host.context);
    return call.messages.map((first, index) => {
      const body = call.bodies[index];
      const context = new CallContext({ ...call, first, messages: [first], bodies: [body] });
      return new MessageHost(this.method, body, context);
    });
  }

  private intercept(position: number): unknown {
    const interceptor = this.stages.interceptors[position];
    if (!interceptor) return this.invoke();
    return interceptor.intercept(this.host, {
      handle: () => inThisContext(() => this.intercept(position + 1)),
    });
  }

  private async invoke(): Promise<unknown> {
    const { bean, parameters } = this.stages;
    const values: unknown[] = [];
    for (const { parameter, pipes } of parameters) {
      values[parameter.index] = await argumentFor(parameter, pipes, this.host, this.batch);
    }
    this.entered = true;
    return bean[this.method.key]?.(...values);
  }

  /** Resolves to what the filter threw. What it returns is dropped: the handler's half-done work must not commit. */
  private async filter(error: unknown): Promise<unknown> {
    const filter = this.stages.filters.findLast((each) => {
      const types = caughtTypes(each);
      return types.length === 0 || types.some((type) => error instanceof type);
    });
    try {
      return void (await settle(filter?.catch(error, this.host)));
    } catch (thrown) {
      return thrown instanceof ConfigurationError ? undefined : thrown;
    }
  }
}

/** Runs `next` on subscription, but in the caller's async context, which holds the transaction. */
function inThisContext(next: () => unknown): Observable<unknown> {
  const caller = new AsyncResource('MessageDrivenInterceptor');
  return defer(() => Promise.resolve(caller.runInAsyncScope(next))).pipe(
    mergeMap((result) => (isObservable(result) ? result : of(result))),
  );
}
