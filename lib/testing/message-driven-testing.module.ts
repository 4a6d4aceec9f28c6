import { Global, Inject, Module, type OnModuleInit } from '@nestjs/common';
import { DiscoveryModule, DiscoveryService, ModuleRef } from '@nestjs/core';
import { ConfigurationError } from '../common/errors.js';
import { RUNTIME_OVERRIDES } from '../module/message-driven.module.js';
import { Runtime } from '../module/runtime.js';
import { MessageProducer } from '../producer/message-producer.js';
import { leaveDelaysToBroker } from './delays.js';
import { MessageDrivenHarness } from './message-driven-harness.js';
import { refuseStrayClients } from './stray-clients.js';
import { TestBed } from './test-bed.js';

/** Import it beside the module under test. Every broker becomes a private one in memory, and time stands still. */
@Global()
@Module({
  imports: [DiscoveryModule],
  providers: [
    { provide: RUNTIME_OVERRIDES, useFactory: () => new TestBed() },
    {
      provide: MessageDrivenHarness,
      inject: [RUNTIME_OVERRIDES, { token: MessageProducer, optional: true }, ModuleRef],
      useFactory: createHarness,
    },
  ],
  exports: [RUNTIME_OVERRIDES, MessageDrivenHarness],
})
export class MessageDrivenTestingModule implements OnModuleInit {
  constructor(
    @Inject(DiscoveryService) private readonly discovery: DiscoveryService,
    @Inject(ModuleRef) private readonly moduleRef: ModuleRef,
  ) {}

  onModuleInit(): void {
    refuseStrayClients(
      this.discovery.getProviders(),
      this.moduleRef.get(Runtime, { strict: false }).container,
    );
  }
}

function createHarness(
  bed: TestBed,
  producer: MessageProducer | undefined,
  moduleRef: ModuleRef,
): MessageDrivenHarness {
  // The producer is injected so that the runtime, which makes it, exists by now.
  const runtime = producer && moduleRef.get(Runtime, { strict: false });
  if (!runtime) {
    throw new ConfigurationError(
      'MessageDrivenTestingModule has nothing to test. Import MessageDrivenModule.forRoot() too, or a module that does.',
    );
  }
  leaveDelaysToBroker(runtime.outbound);
  return new MessageDrivenHarness(bed, runtime);
}
