import { ModuleRef, type ModulesContainer } from '@nestjs/core';
import { isDeepStrictEqual } from 'node:util';
import { ConfigurationError } from '../common/errors.js';
import { type FindProvider, providerFinder } from '../module/find-provider.js';
import { beforeDestroy } from '../module/lifecycle.js';
import type { MessageDrivenModuleOptions } from '../module/options/module-options.js';
import { type ModuleSettings, parseModuleOptions } from '../module/options/module-schema.js';
import { Runtime } from '../module/runtime.js';

export interface ServerRuntime {
  readonly runtime: Runtime;
  /** Whether `MessageDrivenModule` owns it, and so starts and closes it. */
  readonly shared: boolean;
  /** What the server's own endpoints are resolved against. */
  readonly settings: ModuleSettings;
  readonly findProvider: FindProvider;
}

/** An application has one container. With a second, a handler's sends could escape its rollback through the first. */
export function runtimeFor(
  options: Partial<MessageDrivenModuleOptions>,
  modules: ModulesContainer,
): ServerRuntime {
  const [anyModule] = modules.values();
  const findProvider = providerFinder(
    anyModule?.getProviderByKey<ModuleRef>(ModuleRef).instance as ModuleRef,
  );
  const existing = findProvider(Runtime) as Runtime | undefined;
  if (existing) {
    return { runtime: existing, shared: true, settings: refine(existing.settings, options), findProvider };
  }
  const runtime = new Runtime(parseModuleOptions(options, 'MessageDrivenServer'), findProvider);
  // A hybrid application closes its microservices only after it has destroyed its providers.
  beforeDestroy(modules, () => runtime.drain());
  return { runtime, shared: false, settings: runtime.settings, findProvider };
}

/** The server may have its own `defaults` and `endpoints`. In all else it must agree with the module. */
function refine(module: ModuleSettings, options: Partial<MessageDrivenModuleOptions>): ModuleSettings {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  const { url, application, dataSource } = module;
  const own = parseModuleOptions(
    { url, application, dataSource, ...Object.fromEntries(given) },
    'MessageDrivenServer',
  );
  const differing = given
    .map(([name]) => name as keyof ModuleSettings)
    .find(
      (name) => name !== 'defaults' && name !== 'endpoints' && !isDeepStrictEqual(own[name], module[name]),
    );
  if (differing) {
    throw new ConfigurationError(
      `MessageDrivenServer shares the container of MessageDrivenModule, but has another "${differing}". ` +
        'Set it on the module alone. For a second broker, list it in "brokers" and set "defaults: { broker }".',
    );
  }
  return {
    ...module,
    defaults: { ...module.defaults, ...own.defaults },
    endpoints: { ...module.endpoints, ...own.endpoints },
  };
}
