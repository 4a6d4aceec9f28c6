import {
  ConfigurableModuleBuilder,
  Global,
  Inject,
  Module,
  type OnApplicationShutdown,
  type OnModuleDestroy,
  type OnModuleInit,
} from '@nestjs/common';
import { DiscoveryModule, ModuleRef, ModulesContainer } from '@nestjs/core';
import { ConfigurationError } from '../common/errors.js';
import { MessageDrivenContainer } from '../container/message-driven-container.js';
import { DeadMessages } from '../dead-messages/dead-messages.js';
import { MessageDrivenHealthIndicator } from '../monitoring/health.indicator.js';
import { MessageDrivenPoolIndicator } from '../monitoring/pool.indicator.js';
import { MessageProducer } from '../producer/message-producer.js';
import { EndpointExplorer } from './endpoint-explorer.js';
import { providerFinder } from './find-provider.js';
import { HandlerFactory } from './handler-factory.js';
import { afterBootstrap, beforeDestroy } from './lifecycle.js';
import type { MessageDrivenModuleOptions } from './options/module-options.js';
import { parseModuleOptions } from './options/module-schema.js';
import { resolveEndpoint } from './options/resolve-endpoint.js';
import type { RuntimeOverrides } from './parts.js';
import { Runtime } from './runtime.js';

export const RUNTIME_OVERRIDES = 'nestjs-message-driven:overrides';

const { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN } =
  new ConfigurableModuleBuilder<MessageDrivenModuleOptions>()
    .setClassMethodName('forRoot')
    .setFactoryMethodName('createMessageDrivenOptions')
    .build();

/** Import it once, with `forRoot` or `forRootAsync`. */
@Global()
@Module({
  imports: [DiscoveryModule],
  providers: [
    EndpointExplorer,
    HandlerFactory,
    MessageDrivenHealthIndicator,
    MessageDrivenPoolIndicator,
    {
      provide: Runtime,
      inject: [MODULE_OPTIONS_TOKEN, ModuleRef, { token: RUNTIME_OVERRIDES, optional: true }],
      useFactory: (options: unknown, moduleRef: ModuleRef, overrides?: RuntimeOverrides) =>
        new Runtime(parseModuleOptions(options), providerFinder(moduleRef), overrides),
    },
    { provide: DeadMessages, inject: [Runtime], useFactory: (runtime: Runtime) => new DeadMessages(runtime) },
    { provide: MessageProducer, inject: [Runtime], useFactory: (runtime: Runtime) => runtime.producer },
    {
      provide: MessageDrivenContainer,
      inject: [Runtime],
      useFactory: (runtime: Runtime) => runtime.container,
    },
  ],
  exports: [
    DeadMessages,
    MessageProducer,
    MessageDrivenContainer,
    MessageDrivenHealthIndicator,
    MessageDrivenPoolIndicator,
  ],
})
export class MessageDrivenModule
  extends ConfigurableModuleClass
  implements OnModuleInit, OnModuleDestroy, OnApplicationShutdown
{
  constructor(
    @Inject(Runtime) private readonly runtime: Runtime,
    @Inject(EndpointExplorer) private readonly explorer: EndpointExplorer,
    @Inject(HandlerFactory) private readonly handlers: HandlerFactory,
    @Inject(ModuleRef) private readonly moduleRef: ModuleRef,
    @Inject(ModulesContainer) private readonly modules: ModulesContainer,
  ) {
    super();
  }

  async onModuleInit(): Promise<void> {
    const { runtime, modules } = this;
    await runtime.orClose(async () => {
      this.checkImportedOnce();
      await runtime.connect();
      if (runtime.settings.consume) await this.registerEndpoints();
    });
    afterBootstrap(modules, () => runtime.activate());
    beforeDestroy(modules, () => runtime.drain());
  }

  onModuleDestroy(): Promise<void> {
    return this.runtime.drain();
  }

  onApplicationShutdown(): Promise<void> {
    return this.runtime.close();
  }

  private async registerEndpoints(): Promise<void> {
    const { runtime } = this;
    const findProvider = providerFinder(this.moduleRef);
    for (const endpoint of this.explorer.explore()) {
      const resolved = resolveEndpoint({ ...endpoint, findProvider }, runtime.settings, runtime.partitions);
      const { settings, handler } = await this.handlers.create(endpoint, resolved);
      runtime.register(endpoint.origin, settings, handler);
    }
  }

  /** Each import would run every endpoint, and a handler's sends could escape through the other's producer. */
  private checkImportedOnce(): void {
    if ([...this.modules.values()].filter(({ metatype }) => metatype === MessageDrivenModule).length === 1)
      return;
    throw new ConfigurationError(
      'MessageDrivenModule is imported more than once. Call forRoot once, and list further brokers in "brokers".',
    );
  }
}
