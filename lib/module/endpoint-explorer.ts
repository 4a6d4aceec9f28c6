import { Inject, Injectable } from '@nestjs/common';
import { DiscoveryService } from '@nestjs/core';
import { ConfigurationError } from '../common/errors.js';
import { type DecoratedEndpoint, ENDPOINT_METADATA } from './message-driven.decorator.js';

export type ProviderWrapper = ReturnType<DiscoveryService['getProviders']>[number];

export interface DiscoveredEndpoint {
  /** `Class` or `Class.method`. */
  readonly origin: string;
  readonly wrapper: ProviderWrapper;
  readonly method: string | symbol;
  readonly options: unknown;
}

/** Finds the providers and controllers that have `@MessageDriven`. */
@Injectable()
export class EndpointExplorer {
  constructor(@Inject(DiscoveryService) private readonly discovery: DiscoveryService) {}

  explore(): DiscoveredEndpoint[] {
    const seen = new Set<unknown>();
    return [...this.discovery.getProviders(), ...this.discovery.getControllers()].flatMap((wrapper) => {
      // One instance can stand under several tokens.
      const instance: unknown = wrapper.instance;
      if (wrapper.isAlias || typeof instance !== 'object' || instance === null || seen.has(instance))
        return [];
      seen.add(instance);
      return endpointsOf(wrapper, instance);
    });
  }
}

function endpointsOf(wrapper: ProviderWrapper, instance: object): DiscoveredEndpoint[] {
  const type = (Object.getPrototypeOf(instance) as object | null)?.constructor;
  return decorationsOf(type).map(({ method, options }) => {
    const origin = method === undefined ? `${type?.name}` : `${type?.name}.${String(method)}`;
    const name = method ?? 'onMessage';
    if (typeof Reflect.get(instance, name) !== 'function') {
      throw new ConfigurationError(
        `Endpoint "${origin}" has @MessageDriven, but no method ${String(name)}. ` +
          'Add it, or move the decorator to the method that handles messages.',
      );
    }
    if (type && wrapper.metatype === type && lacksItsDependencies(type)) {
      throw new ConfigurationError(
        `Endpoint "${origin}" has constructor parameters that Nest can't inject. Put @Injectable() on its class.`,
      );
    }
    return { origin, wrapper, method: name, options };
  });
}

/** Nest would pass undefined for each, and every message would die of it. */
function lacksItsDependencies(type: { length: number }): boolean {
  return (
    type.length > 0 && !['design:paramtypes', 'self:paramtypes'].some((key) => Reflect.hasMetadata(key, type))
  );
}

/** A subclass inherits its parents' endpoints, except those that it declares anew. */
function decorationsOf(type: unknown): DecoratedEndpoint[] {
  if (typeof type !== 'function') return [];
  const own = (Reflect.getOwnMetadata(ENDPOINT_METADATA, type) ?? []) as DecoratedEndpoint[];
  const inherited = decorationsOf(Object.getPrototypeOf(type));
  return [...inherited.filter(({ method }) => !own.some((each) => each.method === method)), ...own];
}
