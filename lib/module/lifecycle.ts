import type { ModulesContainer } from '@nestjs/core';

// Nest calls a global module's hooks first at the start and last at the end, and has no hook for the reverse.
// Consumers need just that, so these functions add it to the hooks of the application's own instances.

type Hook = (...parameters: unknown[]) => unknown;

/** Calls `action` when every `onApplicationBootstrap` has finished. A module's own comes after its providers'. */
export function afterBootstrap(modules: ModulesContainer, action: () => Promise<void>): void {
  const instances = [...modules.values()]
    .map((module) => module.providers.get(module.metatype))
    .filter((wrapper) => wrapper?.isDependencyTreeStatic())
    .map((wrapper) => wrapper?.instance as object);
  const pending = new Set(instances);
  for (const instance of pending) {
    around(instance, 'onApplicationBootstrap', async (original) => {
      await original();
      if (pending.delete(instance) && pending.size === 0) await action();
    });
  }
}

/** Has every `onModuleDestroy` wait for `action`. */
export function beforeDestroy(modules: ModulesContainer, action: () => Promise<void>): void {
  const wrappers = [...modules.values()].flatMap(({ providers, controllers }) => [
    ...providers.values(),
    ...controllers.values(),
  ]);
  for (const instance of new Set(wrappers.map((wrapper): unknown => wrapper.instance))) {
    if (typeof instance === 'object' && instance !== null && 'onModuleDestroy' in instance) {
      before(instance, 'onModuleDestroy', action);
    }
  }
}

/** Has one method of one object wait for `action`. */
export function before(instance: object, method: string, action: () => Promise<void>): void {
  around(instance, method, (original) => action().then(original));
}

function around(instance: object, method: string, wrap: (original: () => unknown) => Promise<unknown>): void {
  const original = Reflect.get(instance, method) as Hook | undefined;
  const value: Hook = (...parameters) => wrap(() => original?.apply(instance, parameters));
  Reflect.defineProperty(instance, method, { value, configurable: true, writable: true });
}
