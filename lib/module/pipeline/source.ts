import type { Type } from '@nestjs/common';
import { type ApplicationConfig, type ContextId, ModuleRef } from '@nestjs/core';
import type { ProviderWrapper } from '../endpoint-explorer.js';
import type { EnhancerKind } from './nest-metadata.js';

/** An instance that all messages share, or the way to make a message's own. */
export type Source<Instance> =
  | { readonly shared: Instance }
  | { readonly shared?: undefined; resolve(contextId: ContextId): Promise<Instance> };

export function moduleRefOf({ host }: ProviderWrapper): ModuleRef {
  return host?.getProviderByKey<ModuleRef>(ModuleRef).instance as ModuleRef;
}

export function sourceOf<Instance>(wrapper: ProviderWrapper): Source<Instance> {
  if (wrapper.isDependencyTreeStatic() && !wrapper.isTransient)
    return { shared: wrapper.instance as Instance };
  const moduleRef = moduleRefOf(wrapper);
  return { resolve: (contextId) => moduleRef.resolve(wrapper.token, contextId, { strict: true }) };
}

/** An enhancer is given as an instance, or as a class that Nest instantiates in the bean's module. */
export async function enhancerSource<Instance>(
  enhancer: object,
  bean: ProviderWrapper,
): Promise<Source<Instance>> {
  if (typeof enhancer !== 'function') return { shared: enhancer as Instance };
  const wrapper = bean.host?.injectables.get(enhancer);
  // Nest doesn't look for enhancers on what a factory or a value provides.
  return wrapper ? sourceOf(wrapper) : { shared: await moduleRefOf(bean).create(enhancer as Type<Instance>) };
}

export function globalSources<Instance>(config: ApplicationConfig, kind: EnhancerKind): Source<Instance>[] {
  const { shared, scoped } = {
    guards: { shared: config.getGlobalGuards(), scoped: config.getGlobalRequestGuards() },
    interceptors: { shared: config.getGlobalInterceptors(), scoped: config.getGlobalRequestInterceptors() },
    pipes: { shared: config.getGlobalPipes(), scoped: config.getGlobalRequestPipes() },
    filters: { shared: config.getGlobalFilters(), scoped: config.getGlobalRequestFilters() },
  }[kind];
  return [
    ...shared.map((instance) => ({ shared: instance as Instance })),
    ...scoped.map((wrapper) => sourceOf<Instance>(wrapper)),
  ];
}
