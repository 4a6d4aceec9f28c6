import type { Type } from '@nestjs/common';

// What Nest's decorators write. It exports these keys only from files that are not part of its public API.
const ENHANCER_KEYS = {
  guards: '__guards__',
  interceptors: '__interceptors__',
  pipes: '__pipes__',
  filters: '__exceptionFilters__',
};
const CAUGHT_TYPES_KEY = '__filterCatchExceptions__';
const PARAMETERS_KEY = '__routeArguments__';
const PARAMETER_TYPES_KEY = 'design:paramtypes';

export type EnhancerKind = keyof typeof ENHANCER_KEYS;
export const ENHANCER_KINDS = ['guards', 'interceptors', 'pipes', 'filters'] as const;

/** The method that handles an endpoint's messages, as its class declares it. */
export interface BeanMethod {
  readonly type: Type;
  readonly key: string | symbol;
  readonly callback: (...parameters: unknown[]) => unknown;
}

/** What `@Payload()`, `@Ctx()` or a decorator from `createParamDecorator` says of its parameter. */
export interface ParameterDecoration {
  readonly index: number;
  readonly data?: unknown;
  readonly pipes?: readonly object[];
  readonly schema?: unknown;
  readonly factory?: (data: unknown, host: unknown) => unknown;
}

/** Classes and instances: first the class's, then the method's. */
export function declaredEnhancers({ type, callback }: BeanMethod, kind: EnhancerKind): object[] {
  return [type, callback].flatMap((on) => (Reflect.getMetadata(ENHANCER_KEYS[kind], on) ?? []) as object[]);
}

/** Empty for a filter that catches everything. */
export function caughtTypes(filter: object): Type[] {
  return (Reflect.getMetadata(CAUGHT_TYPES_KEY, filter.constructor) ?? []) as Type[];
}

/** Each comes with Nest's number for its decorator. */
export function parameterDecorations({ type, key }: BeanMethod): [string, ParameterDecoration][] {
  const all = (Reflect.getMetadata(PARAMETERS_KEY, type, key) ?? {}) as Record<string, ParameterDecoration>;
  return Object.entries(all).map(([name, decoration]) => [name.split(':')[0] ?? '', decoration]);
}

/** Undefined unless the method or one of its parameters has a decorator. */
export function parameterTypes({ type, key }: BeanMethod): (Type | undefined)[] | undefined {
  return Reflect.getMetadata(PARAMETER_TYPES_KEY, type.prototype as object, key) as Type[] | undefined;
}
