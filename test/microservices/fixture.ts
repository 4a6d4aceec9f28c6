import { type INestApplicationContext, Module, type ModuleMetadata } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { MessageDrivenContainer, MessageDrivenEvents } from '../../lib/index.js';
import {
  MessageDrivenClient,
  MessageDrivenServer,
  type MessageDrivenServerOptions,
} from '../../lib/microservices/index.js';
import { uniqueName } from '../support/servers/index.js';
import { until } from '../support/until.js';

const open: { close(): unknown }[] = [];
const QUIET = { logger: false as const, abortOnError: false };

export const QUICK = { redeliveryAttempts: 2, redeliveryInterval: 0 };
export const memoryUrl = () => `memory://${uniqueName()}`;

/** Pass it to `afterEach`. */
export async function closeAll(): Promise<void> {
  for (const each of open.splice(0)) await each.close();
}

export function clientOf(url: string): MessageDrivenClient {
  const client = new MessageDrivenClient({ url });
  open.push(client);
  return client;
}

function moduleOf(metadata: ModuleMetadata) {
  class ApplicationModule {}
  Module(metadata)(ApplicationModule);
  return ApplicationModule;
}

function watch<Nest extends INestApplicationContext>(nest: Nest, server: MessageDrivenServer) {
  const container = server.unwrap<MessageDrivenContainer>();
  const dead: MessageDrivenEvents['dead'][] = [];
  server.on('dead', (event) => dead.push(event));
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= nest.close());
  open.push({ close });
  const completed = (name: string, count: number) =>
    until(() => container.endpoint(name).counts.completed >= count);
  return { nest, server, container, dead, close, completed, firstDead: () => until(() => dead[0]) };
}

export async function startMicroservice(options: MessageDrivenServerOptions, metadata: ModuleMetadata) {
  const strategy = new MessageDrivenServer(options);
  const nest = await NestFactory.createMicroservice(moduleOf(metadata), { strategy, ...QUIET });
  const application = watch(nest, strategy);
  await nest.listen();
  return application;
}

export async function startHybrid(options: MessageDrivenServerOptions, metadata: ModuleMetadata) {
  const strategy = new MessageDrivenServer(options);
  const nest = await NestFactory.create(moduleOf(metadata), QUIET);
  nest.connectMicroservice({ strategy });
  const application = watch(nest, strategy);
  await nest.startAllMicroservices();
  await nest.init();
  return application;
}
