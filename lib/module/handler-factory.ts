import { Inject, Injectable, type Type } from '@nestjs/common';
import { ApplicationConfig } from '@nestjs/core';
import type { Handler } from '../container/delivery/message-context.js';
import type { EndpointSettings } from '../container/endpoint-settings.js';
import type { DiscoveredEndpoint } from './endpoint-explorer.js';
import type { ResolvedEndpoint } from './options/resolve-endpoint.js';
import { type BeanMethod, parameterDecorations } from './pipeline/nest-metadata.js';
import { Pipeline, type Stages } from './pipeline/pipeline.js';
import { planFor } from './pipeline/plan.js';
import { settle } from './pipeline/settle.js';

/** Turns a decorated method into the plain function that the container calls, and the settings to call it with. */
@Injectable()
export class HandlerFactory {
  constructor(@Inject(ApplicationConfig) private readonly config: ApplicationConfig) {}

  async create(
    { wrapper, method: key }: DiscoveredEndpoint,
    settings: ResolvedEndpoint,
  ): Promise<{ handler: Handler; settings: EndpointSettings }> {
    const instance = wrapper.instance as Stages['bean'];
    const method = { type: instance.constructor as Type, key, callback: instance[key] } as BeanMethod;
    const plan = await planFor(wrapper, method, settings, this.config);
    const { shared } = plan;
    if (shared && isBare(method, shared)) {
      return { settings, handler: (input, context) => settle(instance[key]?.(input, context)) };
    }

    const { batch } = settings;
    return {
      // The pipeline folds a batch itself, so that the strategy gets only bodies that have passed the pipes.
      settings: { ...settings, batch: batch && { ...batch, aggregationStrategy: undefined } },
      handler: shared
        ? (input, context) => new Pipeline(method, shared, batch, input, context).run()
        : async (input, context) =>
            new Pipeline(method, await plan.stagesFor(context), batch, input, context).run(),
    };
  }
}

function isBare(method: BeanMethod, { guards, interceptors, filters, parameters }: Stages): boolean {
  const pipes = parameters.flatMap((each) => each.pipes);
  return [guards, interceptors, filters, pipes, parameterDecorations(method)].every(
    ({ length }) => length === 0,
  );
}
