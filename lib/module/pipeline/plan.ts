import type { CanActivate, ExceptionFilter, NestInterceptor, PipeTransform } from '@nestjs/common';
import { type ApplicationConfig, ContextIdFactory } from '@nestjs/core';
import { ConfigurationError } from '../../common/errors.js';
import type { MessageContext } from '../../container/delivery/message-context.js';
import type { ProviderWrapper } from '../endpoint-explorer.js';
import type { ResolvedEndpoint } from '../options/resolve-endpoint.js';
import { blindValidation } from './check-validation.js';
import { type BeanMethod, declaredEnhancers, type EnhancerKind } from './nest-metadata.js';
import { parametersOf } from './parameters.js';
import type { Stages } from './pipeline.js';
import { enhancerSource, globalSources, moduleRefOf, type Source, sourceOf } from './source.js';

interface Plan {
  /** Undefined if the bean or an enhancer is request-scoped or transient. */
  readonly shared: Stages | undefined;
  /** Makes a request scope for this message, in which `REQUEST` is its context. */
  stagesFor(context: MessageContext): Promise<Stages>;
}

/** Finds, once at the start, everything that a bean's messages pass through. */
export async function planFor(
  wrapper: ProviderWrapper,
  method: BeanMethod,
  { name, batch, globalEnhancers }: ResolvedEndpoint,
  config: ApplicationConfig,
): Promise<Plan> {
  const fault = (message: string): Error => new ConfigurationError(`Endpoint "${name}" ${message}`);
  const sourcesOf = <Instance>(enhancers: readonly object[] = []): Promise<Source<Instance>[]> =>
    Promise.all(enhancers.map((enhancer) => enhancerSource<Instance>(enhancer, wrapper)));
  const all = async <Instance>(kind: EnhancerKind): Promise<Source<Instance>[]> => [
    ...(globalEnhancers?.includes(kind) ? globalSources<Instance>(config, kind) : []),
    ...(await sourcesOf<Instance>(declaredEnhancers(method, kind))),
  ];

  const bean = sourceOf<Stages['bean']>(wrapper);
  const guards = await all<CanActivate>('guards');
  const interceptors = await all<NestInterceptor>('interceptors');
  const filters = await all<ExceptionFilter>('filters');
  const commonPipes = await all<PipeTransform>('pipes');
  const parameters = await Promise.all(
    parametersOf(method, batch !== undefined, fault).map(async (parameter) => {
      const pipes = [...commonPipes, ...(await sourcesOf<PipeTransform>(parameter.pipes))];
      const problem = blindValidation(
        parameter,
        pipes.map(({ shared }) => shared),
        batch !== undefined,
      );
      if (problem) throw fault(problem);
      return { parameter, pipes };
    }),
  );

  const sources = [bean, ...guards, ...interceptors, ...filters, ...parameters.flatMap(({ pipes }) => pipes)];
  const scoped = [...new Set<Source<unknown>>(sources)].filter((source) => 'resolve' in source);
  const stagesWith = (resolved: Map<unknown, unknown>): Stages => {
    const instanceOf = <Instance>(source: Source<Instance>): Instance =>
      source.shared ?? (resolved.get(source) as Instance);
    return {
      bean: instanceOf(bean),
      guards: guards.map(instanceOf),
      interceptors: interceptors.map(instanceOf),
      filters: filters.map(instanceOf),
      parameters: parameters.map(({ parameter, pipes }) => ({ parameter, pipes: pipes.map(instanceOf) })),
    };
  };

  const moduleRef = moduleRefOf(wrapper);
  return {
    shared: scoped.length === 0 ? stagesWith(new Map()) : undefined,
    async stagesFor(context) {
      const contextId = ContextIdFactory.create();
      moduleRef.registerRequestByContextId(context, contextId);
      const resolved = new Map<unknown, unknown>();
      for (const source of scoped) resolved.set(source, await source.resolve(contextId));
      return stagesWith(resolved);
    },
  };
}
